#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text> unparsable_name{"unparsable", "installers cannot parse the file name: {}",
                                                "{1}"};
constexpr CauseType<Text> file_renamed{
    "renamed", "the file was renamed, and pip, uv and PyPI refuse it under this name", "rename it to {}"};

void check_file_name(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (wheel == nullptr) return;
  const WheelName& name = wheel->name;
  const bool recovered = !name.project.empty() && !name.version.empty() && !name.platforms.empty();
  if (!name.fault.empty()) {
    WheelName proper = name;
    proper.project = project_in_file_names(name.project);
    out.push_back(
        {unparsable_name(name.fault, recovered ? "its metadata suggests " + proper.file_name() : "")});
  } else if (name.renamed) {
    out.push_back({.cause = file_renamed(name.file_name()),
                   .severity = input.settings.upload ? Severity::error : Severity::warning,

                   .details = {{"proper_name", name.file_name()}}});
  }
}

}  // namespace

extern const Rule filename_invalid{
    .id = "filename-invalid",
    .summary = "an installer cannot parse the file name",
    .severity = "error; warning for a renamed download, without --upload",
    .explanation =
        "A wheel is named NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl, and "
        "installers choose it by that name alone. A download may have turned "
        "`+` into `%2B` or added ` (1)`. The content is audited either way.",
    .example = {"A browser saved the wheel as `demo-1.0-py3-none-any (1).whl`.",
                "Rename it to `demo-1.0-py3-none-any.whl`."},
    .impact = Impact::install,
    .check_input = check_file_name};

}  // namespace wheelaudit::rules
