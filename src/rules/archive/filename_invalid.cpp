#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

void check_file_name(const Subject& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (wheel == nullptr) return;
  const WheelName& name = wheel->name;
  const bool recovered = !name.project.empty() && !name.version.empty() && !name.platforms.empty();
  if (!name.fault.empty()) {
    WheelName proper = name;
    proper.project = project_in_file_names(name.project);
    out.push_back({.message = "installers cannot parse the file name: " + name.fault,
                   .help = recovered ? "its metadata suggests " + proper.file_name() : ""});
  } else if (name.renamed) {
    out.push_back({.severity = subject.settings.upload ? Severity::error : Severity::warning,
                   .message = "the file was renamed, and pip, uv and PyPI refuse it under this name",
                   .help = "rename it to " + name.file_name(),
                   .details = {{"proper_name", name.file_name()}}});
  }
}

}  // namespace

extern const Rule filename_invalid{.id = "filename-invalid",
                                   .summary = "an installer cannot parse the file name",
                                   .severity = "error; warning for a renamed download, without --upload",
                                   .explanation =
                                       "A wheel is named NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl, and "
                                       "installers choose it by that name alone. A download may have turned "
                                       "`+` into `%2B` or added ` (1)`. The content is audited either way.",
                                   .impact = Impact::install,
                                   .check_input = check_file_name};

}  // namespace wheelaudit
