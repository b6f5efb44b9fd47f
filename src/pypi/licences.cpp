// An SPDX expression joins licences with AND, OR and brackets. A licence may end in `+`, and WITH gives it an
// exception. Case does not matter (the SPDX specification, annex D, as packaging.licenses reads it).
#include "pypi/values.hpp"
#include "wheelaudit/base/table.hpp"

namespace wheelaudit::pypi {

namespace {

constexpr size_t deepest_brackets = 200;

std::string unless_listed(const std::string& name, std::string_view kind) {
  static const SortedTable table("licences.tsv");
  const Row row = table.find(lower(name));
  if (!row.empty() && row[1] == kind) return "";
  return fmt::format("'{}' is no {} in version {} of the SPDX list", name, kind, table.columns()[2]);
}

std::string licence_name_fault(std::string name) {
  constexpr std::string_view own_prefix = "licenseref-";
  if (lower(name).starts_with(own_prefix)) {
    const bool is_plain = name.size() > own_prefix.size() && std::ranges::all_of(name, [](char c) {
                            return is_alphanumeric(c) || c == '.' || c == '-';
                          });
    return is_plain ? "" : "only letters, digits, dots and hyphens may follow LicenseRef-";
  }
  if (name.ends_with('+')) name.pop_back();
  return unless_listed(name, "licence");
}

}  // namespace

std::string licence_expression_fault(std::string_view expression) {
  enum class After : std::uint8_t { joint, with, licence, whole };
  After after = After::joint;
  size_t depth = 0;
  for (const std::string& token : split_any(replace_all(replace_all(expression, "(", " ( "), ")", " ) "))) {
    const std::string word = lower(token);
    const bool ends_operand = after == After::licence || after == After::whole;
    bool fits = !ends_operand;
    if (word == "(") {
      fits = after == After::joint && ++depth <= deepest_brackets;
    } else if (word == ")") {
      fits = ends_operand && depth-- > 0;
      after = After::whole;
    } else if (word == "and" || word == "or") {
      fits = ends_operand;
      after = After::joint;
    } else if (word == "with") {
      fits = after == After::licence;
      after = After::with;
    } else if (fits) {
      std::string fault =
          after == After::with ? unless_listed(token, "exception") : licence_name_fault(token);
      if (!fault.empty()) return fault;
      after = after == After::with ? After::whole : After::licence;
    }
    if (!fits) return fmt::format("'{}' is out of place in an SPDX expression", token);
  }
  return depth == 0 && after >= After::licence ? "" : "the SPDX expression ends too early";
}

}  // namespace wheelaudit::pypi
