// Versions and specifiers of Python projects (PEP 440).
#pragma once

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

class ProjectVersion {
 public:
  static std::optional<ProjectVersion> parse(std::string_view text);

  bool is_local() const { return !local_.empty(); }
  // True if it meets every clause of a specifier such as `>=8.8,<9`. A clause that cannot be read holds.
  bool satisfies(std::string_view specifier) const;

  std::strong_ordering operator<=>(const ProjectVersion& other) const;
  bool operator==(const ProjectVersion& other) const { return std::is_eq(*this <=> other); }

 private:
  bool satisfies_clause(std::string_view clause) const;
  bool starts_with(const ProjectVersion& other, size_t parts) const;

  std::uint64_t epoch_ = 0;
  std::vector<std::uint64_t> release_;
  std::optional<std::pair<int, std::uint64_t>> pre_;
  std::optional<std::uint64_t> post_;
  std::optional<std::uint64_t> dev_;
  std::string local_;
};

// False for forms that pip no longer takes, such as `>=1.0.*`.
bool is_valid_specifier(std::string_view specifier);

// Compares as versions where both are valid, and as text otherwise.
bool same_version(std::string_view a, std::string_view b);

}  // namespace wheelaudit
