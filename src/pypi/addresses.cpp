// An address field holds `ADDRESS` or `NAME <ADDRESS>`, with comments in round brackets and names in quotes
// (RFC 5322). PyPI takes the address out with Python's email.utils.parseaddr, which gives none for a list or
// for what it cannot read, and then there is nothing to refuse. The email-validator library checks the rest.
#include "pypi/values.hpp"
#include "wheelaudit/base/cursor.hpp"

namespace wheelaudit::pypi {

namespace {

constexpr size_t longest_address = 254;
constexpr size_t longest_domain_label = 63;
constexpr std::string_view address_delimiters = "<>@,:;[]";

// Comments become a blank, and each text in quotes becomes `""`. None if the round brackets do not match.
std::optional<std::string> without_comments(std::string_view field) {
  std::string plain;
  int depth = 0;
  bool is_quoted = false;
  for (size_t at = 0; at < field.size(); ++at) {
    const char c = field[at];
    if (c == '\\' && (is_quoted || depth > 0)) {
      ++at;
    } else if (c == '"' && depth == 0) {
      is_quoted = !is_quoted;
      plain += c;
    } else if (!is_quoted && (c == '(' || c == ')')) {
      depth += c == '(' ? 1 : -1;
      if (depth < 0) return std::nullopt;
      plain += ' ';
    } else if (!is_quoted && depth == 0) {
      plain += c;
    }
  }
  return depth == 0 ? std::optional(plain) : std::nullopt;
}

// Empty unless the field holds exactly one. Blanks are dropped in the domain, and around a dot.
std::string sole_address(std::string_view field) {
  const std::string plain = without_comments(field).value_or("");
  Cursor cursor(plain);
  std::string_view local = cursor.take_until(address_delimiters);
  const bool is_bracketed = cursor.take("<");
  if (is_bracketed) local = cursor.take_until(address_delimiters);
  if (is_bracketed && trim(local).empty()) return "";  // an @ starts a route there
  Strings parts;
  for (const std::string_view part : split(local, '.')) parts.emplace_back(trim(part));
  std::string address = join(parts, ".");
  if (cursor.take("@")) {
    const std::string domain = join(split_any(cursor.take_until(address_delimiters)), "");
    address = domain.empty() ? "" : address + "@" + domain;
  }
  if (is_bracketed) cursor.take(">");
  const std::string_view rest = trim(cursor.rest());
  return rest.empty() || rest == "," ? address : "";
}

// What is not ASCII is let through, though the library refuses a few such letters.
bool has_only(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) {
    return is_alphanumeric(c) || static_cast<unsigned char>(c) > 127 || mentions(punctuation, {&c, 1});
  });
}

bool is_domain_label(std::string_view label) {
  const bool is_reserved = label.size() >= 4 && label.substr(2, 2) == "--" && !label.starts_with("xn");
  return !label.empty() && label.size() <= longest_domain_label && has_only(label, "-") &&
         !label.starts_with('-') && !label.ends_with('-') && !is_reserved;
}

}  // namespace

std::string address_fault(std::string_view field) {
  const std::string address = lower(sole_address(field));
  if (address.empty()) return "";
  const std::vector<std::string_view> halves = split(address, '@');
  if (halves.size() == 1) return "an address needs an @";
  if (address.size() > longest_address) return "the address is too long";
  for (const std::string_view part : split(halves[0], '.'))
    if (part.empty() || !has_only(part, "_!#$%&'*+-/=?^`{|}~"))
      return "the part before the @ is not valid; a name goes in front, as in Name <address>";
  const std::vector<std::string_view> labels = split(halves[1], '.');
  if (labels.size() < 2 || !std::ranges::all_of(labels, is_domain_label) || is_digit(address.back()))
    return fmt::format("'{}' is no public domain name", halves[1]);
  if (contains(std::array{"arpa", "invalid", "local", "localhost", "onion", "test"}, labels.back()))
    return fmt::format("the domain .{} is reserved", labels.back());
  return "";
}

}  // namespace wheelaudit::pypi
