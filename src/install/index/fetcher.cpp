#include "wheelaudit/install/index/fetcher.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/net/remote_file.hpp"

namespace wheelaudit::install {

namespace {

// file:///a, file://localhost/a and file:/a are one file (RFC 8089).
std::string_view path_of_file_url(std::string_view url) {
  url.remove_prefix(std::string_view("file:").size());
  if (!url.starts_with("//")) return url;
  const std::string_view host = before(url.substr(2), "/");
  if (!host.empty() && host != "localhost") throw Failure(fmt::format("file:{}: it is on another host", url));
  return url.substr(2 + host.size());
}

}  // namespace

const PipSettings& Fetcher::settings() {
  const std::scoped_lock lock(mutex_);
  if (settings_) return *settings_;
  PipSettings found = read_pip_settings();
  for (const auto& [option, value] : options_) found.set(option, value);
  found.network.uses_netrc = uses_netrc_;
  return settings_.emplace(std::move(found));
}

const std::shared_ptr<net::Client>& Fetcher::client() {
  const std::scoped_lock lock(mutex_);
  if (client_) return client_;
  const auto client = std::make_shared<net::Client>(settings().network);
  // A lock file leaves out the login of its index.
  Strings indexes{settings().index.index_url};
  append(indexes, settings().index.extra_index_urls);
  append(indexes, settings().index.find_links);
  for (const std::string& index : indexes)
    if (net::is_web_address(index)) client->share_login(net::Url::parse(index));
  return client_ = client;
}

Location Fetcher::locate(const std::string& reference, Form form, const Document* from) {
  const std::string scheme = net::scheme_of(reference);
  const net::Url* base = from != nullptr && from->url ? &*from->url : nullptr;
  const bool is_plain_path = scheme.empty() && form == Form::path;
  if (base != nullptr &&
      (lower(reference).starts_with("file:") || (is_plain_path && reference.starts_with('/'))))
    throw Failure(
        fmt::format("{} came over the network, so it may not name the local file {}", from->name, reference));
  if (base != nullptr || (!scheme.empty() && scheme != "file")) {
    const net::Url url = net::Url::parse(is_plain_path ? net::escaped_path(reference) : reference, base);
    return {url.shown, url, url.fragment};
  }
  const std::string_view unmarked = before(reference, "#");
  Location location{is_plain_path
                        ? reference
                        : net::percent_decoded(scheme.empty() ? unmarked : path_of_file_url(unmarked))};
  if (!is_plain_path) location.fragment = net::fragment_of(reference);
  if (from != nullptr && !location.path.starts_with('/'))
    location.path = join_path(parent_of(from->name), location.path);
  return location;
}

Document Fetcher::read(const Location& location, std::uint64_t limit, const Strings& headers) {
  if (!location.url) return {location.path, std::nullopt, read_file(location.path, limit)};
  Document document{location.path};
  const auto require_within_limit = [&](std::uint64_t size) {
    if (size > limit)
      throw Failure(fmt::format("{}: larger than the limit of {}", document.name, human_size(limit)));
  };
  const auto start = [&] {
    document.text.clear();
    return headers;
  };
  const auto take_body = [&](Bytes bytes) {
    require_within_limit(document.text.size() + bytes.size());
    document.text += as_text(bytes);
    return true;
  };
  client()->share_login(*location.url);
  const net::HttpReply reply = client()->get(
      *location.url,
      {start, [&](const net::HttpReply& head) { require_within_limit(head.length.value_or(0)); }, take_body,
       true});
  document.url = net::Url::parse(reply.address);
  document.content_type = reply.content_type;
  return document;
}

scan::Input Fetcher::input_at(const Location& location, const std::string& file_name) {
  scan::Input input{location.path};
  if (location.url) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<net::RemoteFile>& file = files_[location.url->address];
    if (!file) file = std::make_shared<net::RemoteFile>(client(), *location.url);
    input.remote = file;
  } else {
    keep_file(location.path);
  }
  if (!file_name.empty() && file_name != base_name(input.path)) {
    input.path += "#/" + file_name;
    if (!location.url) input.source = [path = location.path] { return std::make_unique<InputFile>(path); };
  }
  if (!input.path.ends_with(".whl")) input.kind = InputKind::sdist;
  for (const auto& [name, value] : split_assignments(location.fragment, "&"))
    if (formats::Digest::is_known(name)) input.hashes.push_back({{name + ":" + lower(value)}, "its address"});
  return input;
}

Strings checkable_hashes(const std::vector<std::pair<std::string, std::string>>& hashes,
                         const std::string& where) {
  Strings known;
  for (const auto& [algorithm, value] : hashes)
    if (formats::Digest::is_known(lower(algorithm)))
      known.push_back(lower(fmt::format("{}:{}", algorithm, value)));
  if (known.empty() && !hashes.empty())
    throw Failure(fmt::format("{}: a hash in '{}' cannot be checked; use sha256", where, hashes[0].first));
  return known;
}

}  // namespace wheelaudit::install
