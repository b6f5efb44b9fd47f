#include "wheelaudit/net/url.hpp"

#include "net/curl.hpp"
#include "wheelaudit/base/secrets.hpp"
#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::net {

namespace {

// Python takes the last `@` for the end of a login, so people write passwords with others in them.
std::string with_escaped_login(std::string reference) {
  if (!is_web_address(reference)) return reference;
  const size_t start = std::min(reference.find(':') + std::string_view("://").size(), reference.size());
  const size_t size = before(std::string_view(reference).substr(start), "/?#").rfind('@');
  if (size == std::string_view::npos) return reference;
  return reference.replace(start, size, replace_all(reference.substr(start, size), "@", "%40"));
}

}  // namespace

std::string scheme_of(std::string_view reference) {
  const std::string_view scheme = before(reference, ":");
  const bool is_scheme =
      !scheme.empty() && is_letter(scheme[0]) &&
      reference.substr(scheme.size()).starts_with(lower(scheme) == "file" ? ":" : ":/") &&
      std::ranges::all_of(scheme, [](char c) { return is_alphanumeric(c) || mentions("+-.", {&c, 1}); });
  return is_scheme ? lower(scheme) : "";
}

bool is_web_address(std::string_view reference) {
  const std::string scheme = scheme_of(reference);
  return scheme == "http" || scheme == "https";
}

std::string_view fragment_of(std::string_view reference) {
  return reference.substr(std::min(before(reference, "#").size() + 1, reference.size()));
}

std::string percent_encoded(std::string_view text, bool (*needs_escape)(char)) {
  std::string escaped;
  for (const char c : text)
    escaped += needs_escape(c) ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  return escaped;
}

std::string escaped_path(std::string_view path) {
  return percent_encoded(path, [](char c) { return mentions("%#?:", {&c, 1}); });
}

void hide_variable(const std::string& name, const std::string& value) {
  const std::string escaped = percent_encoded(value, [](char c) { return c == ' ' || !is_ascii({&c, 1}); });
  for (const std::string& form : {value, escaped}) hide_in_addresses(form, "${" + name + "}");
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte =
        text[i] == '%' && i + 2 < text.size() ? parse_number(text.substr(i + 1, 2), 16) : std::nullopt;
    const bool is_escape = byte.value_or(0) != 0;  // a NUL would end a path early
    decoded += is_escape ? static_cast<char>(byte.value_or(0)) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

Url Url::parse(const std::string& reference, const Url* base) {
  const Curl& curl = Curl::loaded();
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl.curl_url(), curl.curl_url_cleanup);
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* text = nullptr;
    curl.curl_url_get(parsed.get(), which, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl.curl_free);
    return std::string(text != nullptr ? text : "");
  };
  const auto refusal = [&](std::string_view reason) {
    return Failure(fmt::format("{}: {}", before(redacted(reference), "?"), reason));
  };
  if (base != nullptr) curl.curl_url_set(parsed.get(), CURLUPART_URL, base->address.c_str(), 0);
  if (const CURLUcode code =
          curl.curl_url_set(parsed.get(), CURLUPART_URL, with_escaped_login(reference).c_str(),
                            CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE | CURLU_URLENCODE);
      code != CURLUE_OK)
    throw refusal("not a valid address: " + lower(curl.curl_url_strerror(code)));
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") throw refusal("only http and https addresses are fetched");

  Url url{.host = lower(part(CURLUPART_HOST)),
          .port = part(CURLUPART_PORT, CURLU_DEFAULT_PORT),
          .fragment = percent_decoded(part(CURLUPART_FRAGMENT))};
  url.origin = fmt::format("{}://{}:{}", scheme, url.host, url.port);
  if (const std::string user = part(CURLUPART_USER), password = part(CURLUPART_PASSWORD);
      !user.empty() || !password.empty())
    url.login = {percent_decoded(user), percent_decoded(password)};
  for (const CURLUPart dropped : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_FRAGMENT})
    curl.curl_url_set(parsed.get(), dropped, nullptr, 0);
  url.address = part(CURLUPART_URL);
  const std::string path(before(url.address, "?"));
  const size_t name = path.rfind('/') + 1;
  url.shown = path.substr(0, name) + percent_decoded(path.substr(name));
  // A password with a `?` or a `#` would lose the `@` that gives it away.
  if (const std::string safe = redacted(reference); base == nullptr && mentions(safe, "***@"))
    url.shown = percent_decoded(before(safe, "#"));
  return url;
}

void Url::escape_path() {
  const size_t start = address.find('/', address.find("//") + 2);
  const std::string_view path = before(std::string_view(address).substr(start), "?");
  const auto needs_escape = [](char c) { return !is_alphanumeric(c) && !mentions("%/@-._~", {&c, 1}); };
  address.replace(start, path.size(), percent_encoded(path, needs_escape));
}

}  // namespace wheelaudit::net
