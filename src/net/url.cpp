#include "wheelaudit/net/url.hpp"

#include <memory>

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/net/curl.hpp"

namespace wheelaudit {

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
      !scheme.empty() && is_letter(scheme[0]) && reference.substr(scheme.size()).starts_with(":/") &&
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

std::string escaped_path(std::string_view path) {
  std::string escaped;
  for (const char c : path)
    escaped += mentions("%#?:", {&c, 1}) ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  return escaped;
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

std::string without_credentials(std::string_view text) {
  constexpr size_t longest_password = 4096;
  std::string kept;
  for (size_t at = 0; (at = text.find("://")) != std::string_view::npos;) {
    kept += text.substr(0, at + 3);
    text.remove_prefix(at + 3);
    std::string_view secret = before(text, "/?# \t\n");
    // What follows a colon and is no port is a password, with a character in it that should be escaped.
    if (const size_t colon = secret.rfind(':');
        colon != std::string_view::npos && !parse_number(secret.substr(colon + 1)))
      secret = before(text.substr(0, secret.size() + longest_password), "\n");
    if (const size_t end = secret.rfind('@'); end != std::string_view::npos) text.remove_prefix(end + 1);
  }
  return kept += text;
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
    return Failure(fmt::format("{}: {}", before(without_credentials(reference), "?"), reason));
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
  const std::string_view path = before(url.address, "?");
  const size_t name = path.rfind('/') + 1;
  url.shown = std::string(path.substr(0, name)) + percent_decoded(path.substr(name));
  return url;
}

}  // namespace wheelaudit
