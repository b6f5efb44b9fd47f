#include "rules/loading/absence.hpp"

namespace wheelaudit::rules {

extern const Rule library_external{
    .id = "library-external",
    .summary = "a needed library must come from another package, or from the machine",
    .severity = "note; warning for an undeclared toolkit or MPI, or where the evidence is weak",
    .explanation =
        "--exclude names the library, a requirement that applies on the platform supplies it, or it belongs "
        "to a GPU driver, a GPU toolkit or MPI. A requirement counts if a table lists the library for it, or "
        "a search path leads into its folder. A likeness of names alone is weak evidence. Pass the other "
        "wheel with --with, or a machine with --target, to have it checked. With --stack, it is a warning if "
        "the required wheel is there and lacks the library.",
    .example =
        {"A module needs `libcudart.so.12`, and the wheel does not say where that comes from.",
         "Require `nvidia-cuda-runtime-cu12`, or pass `--exclude libcudart.so.12` if the site supplies it."},
    .check_platform = [](const PlatformContext& context, Findings& out) {
      report_absences(context, analysis::Provider::Kind::external, out);
    }};

}  // namespace wheelaudit::rules
