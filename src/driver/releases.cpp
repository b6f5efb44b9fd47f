#include "wheelaudit/driver/releases.hpp"

#include "driver/findings.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/name.hpp"

namespace wheelaudit::driver {

namespace {

scan::Sdist read_sdist(const scan::Input& input) {
  return scan::scan_sdist(*input.open(), base_name(input.path));
}

Result result_of(const scan::Sdist& sdist, const rules::RuleSettings& settings) {
  return {.kind = InputKind::sdist,
          .name = sdist.project,
          .version = sdist.version,
          .findings = word_alone(run_rules(&rules::Rule::check_sdist, sdist, settings)),
          .files_read = static_cast<size_t>(
              std::ranges::count(sdist.members, formats::TarMember::Type::file, &formats::TarMember::type))};
}

// Empty for an input that is no part of a release.
std::string project_named_by(const scan::Input& input) {
  if (!input.error.empty()) return "";
  if (input.kind == InputKind::sdist)
    return normal_project_name(scan::split_sdist_name(base_name(input.path)).first);
  const WheelName name = packaging::parse_wheel_name(base_name(input.path));
  return input.kind == InputKind::wheel && name.fault.empty() ? normal_project_name(name.project) : "";
}

}  // namespace

Releases::Releases(const std::vector<scan::Input>& inputs, const rules::RuleSettings& settings, Pool& pool)
    : settings_(settings) {
  std::map<std::string, std::vector<const scan::Input*>> by_project;
  std::set<std::string> seen;
  for (const scan::Input& input : inputs)
    if (const std::string project = project_named_by(input);
        !project.empty() && seen.insert(input.is_local_file() ? real_path(input.path) : input.path).second)
      by_project[project].push_back(&input);
  for (const auto& [project, files] : by_project)
    if (files.size() > 1) compare(files, pool);
}

void Releases::compare(const std::vector<const scan::Input*>& inputs, Pool& pool) {
  std::vector<rules::ReleaseFile> files(inputs.size());
  std::vector<std::optional<Result>> sdists(inputs.size());
  pool.for_each(inputs.size(), [&](size_t i) {
    if (inputs[i]->kind == InputKind::wheel) {
      Strings members;
      const scan::WheelListing listing = scan::list_wheel(*inputs[i], &members);
      files[i] = rules::ReleaseFile(listing, members);
      return;
    }
    try {
      const scan::Sdist sdist = read_sdist(*inputs[i]);
      files[i] = rules::ReleaseFile(sdist);
      sdists[i] = result_of(sdist, settings_);
    } catch (const Failure&) {
      return;  // its own audit will tell
    }
  });
  for (size_t i = 0; i < inputs.size(); ++i)
    if (std::optional<Result>& sdist = sdists[i]) sdists_.emplace(inputs[i]->path, std::move(*sdist));
  for (const rules::Rule* rule : systems::all_rules()) {
    if (rule->check_release == nullptr) continue;
    rules::ReleaseFindings found;
    rule->check_release(files, found);
    for (auto& [file, findings] : found) {
      for (Finding& finding : findings) finding.rule = rule->id;
      append(findings_[inputs[static_cast<size_t>(file - files.data())]->path],
             word_alone(std::move(findings)));
    }
  }
}

std::vector<FindingReport> Releases::findings_on(const std::string& path) const {
  return value_or(findings_, path, {});
}

Result Releases::check_sdist(const scan::Input& sdist) const {
  const auto known = sdists_.find(sdist.path);
  return known != sdists_.end() ? known->second : result_of(read_sdist(sdist), settings_);
}

}  // namespace wheelaudit::driver
