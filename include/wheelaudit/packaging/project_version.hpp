// Versions of Python projects (the "Version specifiers" specification, once PEP 440).
#pragma once

#include <compare>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::packaging {

class ProjectVersion {
 public:
  static std::optional<ProjectVersion> parse(std::string_view text);

  // As `packaging` prints it: 1.0rc1 for v1.0-RC.1.
  std::string normal_text() const;
  bool is_local() const { return !local_.empty(); }
  bool is_prerelease() const { return pre_ || dev_; }
  // True if it meets every clause of a specifier such as `>=8.8,<9`. A clause that cannot be read holds.
  bool satisfies(std::string_view specifier) const;

  std::strong_ordering operator<=>(const ProjectVersion& other) const;
  bool operator==(const ProjectVersion& other) const { return std::is_eq(*this <=> other); }

  // A number of any length: how many digits it has without leading zeros, and those digits.
  using Number = std::pair<size_t, std::string>;

 private:
  friend class VersionClause;

  std::string text_;  // in lower case
  Number epoch_;
  std::vector<Number> release_;
  std::optional<std::pair<int, Number>> pre_;
  std::optional<Number> post_;
  std::optional<Number> dev_;
  std::vector<std::pair<bool, Number>> local_;  // words, which sort first, and numbers
};

// One clause of a specifier, such as `>=8.8` or `!=2.*`. Pre-releases count like any other version.
class VersionClause {
 public:
  static std::optional<VersionClause> parse(std::string_view text);

  bool admits(const ProjectVersion& version) const;
  // Only `===` can admit a text that is no version.
  bool admits(std::string_view version) const;

  // Whether it admits neither that version nor any later one, or any earlier one.
  bool is_below(const ProjectVersion& version) const;
  bool is_above(const ProjectVersion& version) const;

  // The version that it names. A wildcard is left out.
  const ProjectVersion& operand() const { return operand_; }
  bool is_exact() const { return comparison_.starts_with("==") && !wildcard_; }

  // Naming a pre-release asks for them.
  bool asks_for_prerelease() const { return comparison_ != "!=" && operand_.is_prerelease(); }
  // uv takes nothing but a version after `===`, and keeps a number in 64 bits.
  bool suits_uv() const;

 private:
  bool shares_release(const ProjectVersion& version, size_t parts) const;

  std::string comparison_;
  std::string operand_text_;
  ProjectVersion operand_;
  bool wildcard_ = false;
};

// Empty for forms that pip no longer takes, such as `>=1.0.*`.
std::optional<std::vector<VersionClause>> parse_specifier(std::string_view specifier);
// No clauses for one of those, which then admits any version.
inline std::vector<VersionClause> clauses_of(std::string_view specifier) {
  return parse_specifier(specifier).value_or(std::vector<VersionClause>());
}
inline bool meets(std::string_view version, std::string_view specifier) {
  return std::ranges::all_of(clauses_of(specifier),
                             [&](const VersionClause& clause) { return clause.admits(version); });
}
// False if its clauses contradict one another, as `<2,>=2.1` do.
bool admits_any_version(std::string_view specifier);
inline bool is_valid_specifier(std::string_view specifier) { return parse_specifier(specifier).has_value(); }
// Compares as versions where both are valid, and as text otherwise.
bool same_version(std::string_view a, std::string_view b);

}  // namespace wheelaudit::packaging
