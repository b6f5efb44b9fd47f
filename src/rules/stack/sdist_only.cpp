#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

void check_source(const WheelGap& gap, Findings& out) {
  const bool is_sdist = gap.cause == WheelGap::Cause::sdist;
  if (!gap.is_built()) return;
  const std::string fact = !is_sdist                 ? "only a repository"
                           : gap.destination.empty() ? "only an sdist"
                                                     : "only an sdist for " + gap.destination;
  out.push_back(
      {.severity = Severity::warning,
       .message = fmt::format("{} has {}, so the installer will build it", gap.subject, fact),
       .help = "whether that works is unknown; build the wheel and check that, or use a release that has one",
       .details = {{"project", gap.project}, {Finding::unknown, true}}});
}

}  // namespace

extern const Rule sdist_only{
    .id = "sdist-only",
    .summary = "a project has no wheel for the target, and will be built from source",
    .severity = "warning",
    .explanation =
        "The installer takes its sdist or its repository. Whether the build works, and what it needs, cannot "
        "be told without running it, so its verdict is unknown. The project may be pinned, or its sdist may "
        "lie among the wheels.",
    .impact = Impact::install,
    .check_gap = check_source};

}  // namespace wheelaudit
