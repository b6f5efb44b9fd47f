// Addresses (RFC 3986). A user name and password are taken out as an address is parsed, so that nothing can
// print them by mistake.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::net {

// In lower case. Empty for a path, which may have a colon too.
std::string scheme_of(std::string_view reference);
// It starts with `http:` or `https:`.
bool is_web_address(std::string_view reference);
// What follows the `#`, as it is written.
std::string_view fragment_of(std::string_view reference);
std::string percent_encoded(std::string_view text, bool (*needs_escape)(char));
// A path as a relative reference.
std::string escaped_path(std::string_view path);
std::string percent_decoded(std::string_view text);
// From here on, addresses are shown with the variable in place of its value, escaped or not.
void hide_variable(const std::string& name, const std::string& value);

struct Url {
  // Takes only http and https. A relative reference needs a `base`. Throws Failure.
  static Url parse(const std::string& reference, const Url* base = nullptr);
  // Escapes the path as pip does for a link on a page. S3, for one, takes a bare `+` for a blank.
  void escape_path();

  std::string address;  // what is asked for
  std::string origin;   // scheme, host and port
  std::string host;
  std::string port;
  std::string fragment;  // decoded
  std::string shown;     // without the query, which may be a signature, and with the last part decoded
  std::optional<std::pair<std::string, std::string>> login;
};

}  // namespace wheelaudit::net
