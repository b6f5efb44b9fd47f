#include "rules/archive/problems.hpp"

namespace wheelaudit::rules {

extern const Rule archive_corrupt{
    .id = "archive-corrupt",
    .summary = "the file is not a whole zip archive",
    .severity = "error",
    .explanation =
        "The file is not a zip, is cut short, or has a member that fails to inflate or fails its CRC-32. The "
        "message names the likely cause, such as an unfinished download, an error page or a Git LFS pointer. "
        "The other members are still audited. This rule cannot be ignored.",
    .example = {"A download stopped half-way, so the wheel has no central directory.",
                "Download or build the wheel again."},
    .impact = Impact::install,
    .ignoring = Rule::Ignoring::never,
    .check_input = [](const InputContext& input, Findings& out) {
      report_problems(input.tree, Problem::Kind::corrupt, out);
    }};

}  // namespace wheelaudit::rules
