#include "wheelaudit/rules/shared.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject, Subject, Text> installs_over{
    "overwritten", "{} and {} both install {} with different content, so one overwrites the other",
    "keep those files in one distribution, or give each distribution its own package", "",
    "uninstall both, and then install only one of them"};

void check_overwritten(const PlatformContext& context, Findings& out) {
  std::map<std::pair<std::string, std::string>, std::vector<const Overwritten*>> by_pair;
  for (const Overwritten& file : context.tree.overwritten)
    by_pair[std::minmax({normal_project_name(file.loser->name.project),
                         normal_project_name(file.winner->name.project)})]
        .push_back(&file);
  for (const auto& [projects, files] : by_pair) {
    Strings members = transformed(files, &Overwritten::member);
    sort_unique(members);
    const Package& winner = *files[0]->winner;
    Finding& finding = out.emplace_back(
        Finding{.cause = installs_over(projects.first, projects.second, counted(members.size(), "file")),
                .severity = Severity::warning,
                .evidence = {listed(members, 3)},
                .distribution = winner.name.project});
    members.resize(std::min<size_t>(members.size(), limits::broken_names));
    finding.details = {{"projects", Strings{projects.first, projects.second}}, {"files", members}};
  }
}

}  // namespace

extern const Rule file_conflict{
    .id = "file-conflict",
    .summary = "two distributions install different files under one name",
    .severity = "warning; error if an import fails in every order of installing",
    .explanation =
        "Installers let the later distribution overwrite the files of the earlier one, and say nothing. "
        "opencv-python and opencv-python-headless are such a pair. The result is a mix that depends on the "
        "order, and uninstalling either removes files of both. A stack is tried in both orders. In an "
        "environment, the files that are there count. Files with the same content are no finding.",
    .example = {"opencv-python and opencv-python-headless are both installed, and both have `cv2/`.",
                "Uninstall both, and then install one."},
    .impact = Impact::use,
    .label = [](const FindingReport& finding) { return listed(finding.detail_list("projects")); },
    .check_platform = check_overwritten};

}  // namespace wheelaudit::rules
