#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text> built_from_source{
    "source", "{} has {}, so the installer will build it",
    "whether that works is unknown; build the wheel and check that, or use a release that has one"};

void check_source(const install::MissingWheel& missing, Findings& out) {
  const bool is_sdist = missing.cause == install::MissingWheel::Cause::sdist;
  if (!missing.is_built()) return;
  const std::string fact = !is_sdist                     ? "only a repository"
                           : missing.environment.empty() ? "only an sdist"
                                                         : "only an sdist for " + missing.environment;
  out.push_back({.cause = built_from_source(missing.subject, fact),
                 .severity = Severity::warning,
                 .details = {{"project", missing.project}},
                 .flags = {.unknown = true}});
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
    .example = {"A lock file pins a release that has wheels up to Python 3.12, and the target has 3.13.",
                "Pin a release that has a wheel for 3.13, or build the wheel and check that."},
    .impact = Impact::install,
    .check_missing_wheel = check_source};

}  // namespace wheelaudit::rules
