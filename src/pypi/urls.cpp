// PyPI asks little of a URL (warehouse's utils/http.py). It must have the scheme http or https. The rfc3986
// library then escapes what a path or query may not hold, except square brackets, and drops a host that it
// cannot read.
#include "pypi/values.hpp"
#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/base/version.hpp"

namespace wheelaudit::pypi {

namespace {

// The port of `USER@HOST:PORT`, if all of that can be read.
std::optional<std::uint64_t> port_of(std::string_view authority) {
  constexpr size_t most_digits = 5;
  const size_t colon = authority.rfind(':');
  const bool is_plain = std::ranges::all_of(
      authority, [](char c) { return is_alphanumeric(c) || mentions("._~-!$&'()*+,;=:@%[]", {&c, 1}); });
  if (colon == std::string_view::npos || !is_plain || authority.size() - colon - 1 > most_digits)
    return std::nullopt;
  const Version numbers = Version::parse(authority.substr(0, colon).substr(authority.rfind('@', colon) + 1));
  if (numbers.size() == 4 && std::max({numbers[0], numbers[1], numbers[2], numbers[3]}) > UINT8_MAX)
    return std::nullopt;
  return parse_number(authority.substr(colon + 1));
}

}  // namespace

std::string url_fault(std::string_view url) {
  Cursor cursor(before(url, "#"));
  const std::string scheme = lower(cursor.take_until(":"));
  if (!cursor.take(":") || (scheme != "http" && scheme != "https"))
    return "a URL must start with https:// or http://";
  if (cursor.take("//") && port_of(cursor.take_until("/?\\")) > UINT16_MAX) return "the port is past 65535";
  if (cursor.rest().find_first_of("[]") != std::string_view::npos)
    return "write its square brackets as %5B and %5D";
  return "";
}

}  // namespace wheelaudit::pypi
