#include "wheelaudit/rules/absence.hpp"

namespace wheelaudit {

extern const Rule library_missing{
    .id = "library-missing",
    .summary = "a needed library is nowhere to be found",
    .severity =
        "error; warning where the target's libraries are not all known, or a promised library brings it",
    .explanation =
        "The library is not in the inputs, the platform does not promise it, and nothing shows that another "
        "package or the site supplies it. The finding lists who needs it and each place that the loader "
        "would try.",
    .label = [](const Finding& finding) { return "no " + finding.detail("library"); },
    .check_platform = [](const Trial& trial,
                         Findings& out) { report_absences(trial, Supply::Kind::missing, out); }};

}  // namespace wheelaudit
