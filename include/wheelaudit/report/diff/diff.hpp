// What one release asks of a host that another did not, and whom it no longer serves.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

struct Change {
  bool worse = true;
  std::string kind;  // version, tag, library, cpu, gpu, platform, python, module or verdict
  std::string message;
  std::string old_value;
  std::string new_value;
  std::string member;
  Strings symbols;
};

// Two wheels with one place in their releases. One of the paths is empty if a platform came or went.
struct Comparison {
  bool is_worse() const { return std::ranges::any_of(changes, &Change::worse); }

  std::string old_path;
  std::string new_path;
  std::vector<Change> changes;  // the worse ones first
  Strings distributions_lost;
  Strings distributions_gained;
};

Comparison compare_wheels(const Result& old_wheel, const Result& new_wheel);
// Pairs each old wheel with those that its users now get. Of several versions, the highest counts.
std::vector<Comparison> compare_releases(const std::vector<Result>& old_wheels,
                                         const std::vector<Result>& new_wheels);

// `format` is text, markdown or json.
std::string render_comparisons(const std::vector<Comparison>& comparisons, std::string_view format);

}  // namespace wheelaudit::report
