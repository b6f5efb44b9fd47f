#include "wheelaudit/rules/absence.hpp"

namespace wheelaudit {

extern const Rule library_external{
    .id = "library-external",
    .summary = "a needed library is left to another package or to the site",
    .severity = "note; warning for an undeclared toolkit or MPI",
    .explanation =
        "--exclude names the library, a search path leads into another package, a declared requirement "
        "supplies it, or it belongs to a GPU driver, a GPU toolkit or MPI. Pass the other wheel with --with, "
        "or a machine with --target, to have it checked.",
    .check_platform = [](const Trial& trial, Findings& out) {
      report_absences(trial, Supply::Kind::external, out);
    }};

}  // namespace wheelaudit
