#include "rules/archive/problems.hpp"

namespace wheelaudit::rules {

extern const Rule limit_exceeded{
    .id = "limit-exceeded",
    .summary = "the input is past a limit, so it was not audited",
    .severity = "error",
    .explanation =
        "wheelaudit bounds the work that one input can cause: the number of members, the unpacked size, "
        "the size of metadata and of ELF tables, the lookups that loading takes, and the findings of one "
        "rule. The limits lie well above real use. What was not read never "
        "passes, so this rule cannot be ignored.",
    .example = {"A wheel holds a data set that unpacks to more than the limit.",
                "Ship the data apart from the wheel, or split the wheel."},
    .impact = Impact::install,
    .ignoring = Rule::Ignoring::never,
    .check_input = [](const InputContext& input,
                      Findings& out) { report_problems(input.tree, Problem::Kind::limit, out); },
    .check_sdist =
        [](const scan::Sdist& sdist, const RuleSettings& /*settings*/, Findings& out) {
          if (sdist.problem && sdist.problem->kind == Problem::Kind::limit)
            out.push_back({sdist.problem->cause});
        }};

}  // namespace wheelaudit::rules
