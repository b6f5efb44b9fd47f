#include "rules/archive/problems.hpp"

namespace wheelaudit::rules {

constexpr CauseType<Text, Text, Text> sdist_hash{
    "sdist-hash", "{} takes this sdist of {}: {}",
    "pin a release with a wheel for that machine, or lock again with the sdist's hash"};

extern const Rule hash_mismatch{
    .id = "hash-mismatch",
    .summary = "the file differs from the hash or the size in its lock file, requirement or index",
    .severity = "error",
    .explanation =
        "An installer refuses such a file. It was damaged, built again under the same name, or replaced. The "
        "hash is taken of the very bytes that are audited. This rule cannot be ignored.",
    .example = {"A lock file has the hash of demo 1.0, and the mirror serves a wheel of that name that was "
                "built again.",
                "Download the file again. If the new file is the one that you want, lock again."},
    .impact = Impact::install,
    .ignoring = Rule::Ignoring::never,
    .fails_first = true,
    .check_input = [](const InputContext& input,
                      Findings& out) { report_problems(input.tree, Problem::Kind::wrong_hash, out); },
    .check_missing_wheel =
        [](const install::MissingWheel& missing, Findings& out) {
          if (missing.cause == install::MissingWheel::Cause::wrong_hash)
            out.push_back({sdist_hash(missing.environment, missing.subject, missing.reason)});
        }};

}  // namespace wheelaudit::rules
