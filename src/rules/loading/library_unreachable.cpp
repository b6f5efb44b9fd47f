#include "wheelaudit/rules/absence.hpp"

namespace wheelaudit {

extern const Rule library_unreachable{
    .id = "library-unreachable",
    .summary = "a needed library is there, but no search path leads to it",
    .severity = "error from an extension or program; warning where other code may load it first",
    .explanation =
        "The loader looks only where DT_RPATH and DT_RUNPATH point, and DT_RUNPATH is not passed on to "
        "dependencies. The finding gives the entry that would reach the library. It is a warning if Python "
        "code or another module seems to load the library first, because the files cannot show the order.",
    .check_platform = [](const Trial& trial, Findings& out) {
      report_absences(trial, Supply::Kind::unreachable, out);
    }};

}  // namespace wheelaudit
