// What the standard library has: its modules and their names, in each release of CPython from 3.8 on.
// policies/standard-modules.tsv was made from the real ones. An installed Python may differ, since
// distributions package some modules apart, and a build leaves out those whose libraries it does not find.
#pragma once

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/base/version.hpp"
#include "wheelaudit/packaging/marker.hpp"

namespace wheelaudit::python {

// A set of releases. Bit 12 stands for Python 3.12.
using Minors = std::uint32_t;

constexpr Minors minors_between(std::uint32_t first, std::uint32_t last) {
  return first > last || last > 30 ? 0 : (Minors{2} << last) - (Minors{1} << first);
}
constexpr Minors minors_from(std::uint32_t first) { return minors_between(first, 30); }
// Those that the tables know.
Minors known_minors();
// "3.10", "3.8 to 3.10" or "3.9 and 3.13 to 3.15".
std::string describe_minors(Minors minors, std::string_view conjunction = "and");

// Whether some release of Python comes with a top-level module of that name.
bool is_standard_module(std::string_view name);
// The releases that have a module, or a name in it. None if that is no standard module.
Minors minors_with(std::string_view module);
Minors minors_with(std::string_view module, std::string_view name);
// "windows", "unix", an extension module that a build may lack, or nothing.
std::string_view need_of_standard_module(std::string_view module);
bool is_builtin(std::string_view name);

// Among the markers, it holds what `compare_standard_library` gives.
constexpr std::string_view library_differences = "library_differences";
// How the standard library beside a Python differs from the table, as in "-_bz2 +imp".
std::string compare_standard_library(const std::string& executable, const Version& python);

// The standard library of one Python. What is not known of it is taken to be there.
class StandardModules {
 public:
  explicit StandardModules(const packaging::MarkerValues& markers = {});

  // None if it is not known.
  Minors python() const { return python_; }
  // Whether it comes before a module of that name in site-packages.
  bool has_top_level(std::string_view name) const;
  // The start of a dotted name that is absent, if its first part is a standard module of any release.
  std::string_view absent_part(std::string_view name);
  bool is_module(std::string_view name) { return !row_of(name).empty(); }
  // Whether every build of this Python has the module, with the names that are listed.
  bool surely_has(std::string_view module);
  bool lacks_name(std::string_view module, std::string_view name);
  // For each question so far, the releases that lack what was asked for, if any do.
  const std::set<Minors>& lacking() const { return lacking_; }

 private:
  const Row& row_of(std::string_view module);
  void note_answer(Minors having);
  bool lacks(const Row& module) const;
  bool differs(char how, std::string_view module) const;

  Minors python_ = 0;
  std::string_view system_;  // as the table names it
  Strings differences_;
  std::map<std::string, Row, std::less<>> rows_;
  std::set<Minors> lacking_;
};

}  // namespace wheelaudit::python
