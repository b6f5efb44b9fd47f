// Addresses (RFC 3986). A user name and password are taken out as an address is parsed, so that nothing can
// print them by mistake.
#pragma once

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

// In lower case. Empty for a path.
std::string scheme_of(std::string_view reference);
// It starts with `http:` or `https:`.
bool is_web_address(std::string_view reference);
// What follows the `#`, as it is written.
std::string_view fragment_of(std::string_view reference);
// A path as a relative reference.
std::string escaped_path(std::string_view path);
std::string percent_decoded(std::string_view text);
// Any text, without what stands before the `@` of each address in it.
std::string without_credentials(std::string_view text);

struct Url {
  // Takes only http and https. A relative reference needs a `base`. Throws Failure.
  static Url parse(const std::string& reference, const Url* base = nullptr);

  std::string address;  // what is asked for
  std::string origin;   // scheme, host and port
  std::string host;
  std::string port;
  std::string fragment;  // decoded
  std::string shown;     // without the query, which may be a signature, and with the last part decoded
  std::optional<std::pair<std::string, std::string>> login;
};

}  // namespace wheelaudit
