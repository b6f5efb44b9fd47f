#include "wheelaudit/audit/releases.hpp"

#include "wheelaudit/audit/run_rules.hpp"
#include "wheelaudit/audit/wording.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/wheel/name.hpp"

namespace wheelaudit {

namespace {

Sdist read_sdist(const Input& input) { return scan_sdist(*input.open(), base_name(input.path)); }

std::vector<FindingReport> reports_of(Findings findings) {
  std::vector<FindingReport> reports;
  std::ranges::transform(with_impact(std::move(findings), nullptr), std::back_inserter(reports),
                         word_finding);
  return reports;
}

Result result_of(const Sdist& sdist, const RuleSettings& settings) {
  return {.kind = InputKind::sdist,
          .name = sdist.project,
          .version = sdist.version,
          .findings = reports_of(run_rules(&Rule::check_sdist, sdist, settings)),
          .files_read = static_cast<size_t>(
              std::ranges::count(sdist.members, TarMember::Type::file, &TarMember::type))};
}

// Empty for an input that is no part of a release.
std::string project_named_by(const Input& input) {
  if (!input.error.empty()) return "";
  if (input.kind == InputKind::sdist)
    return normal_project_name(split_sdist_name(base_name(input.path)).first);
  const WheelName name = parse_wheel_name(base_name(input.path));
  return input.kind == InputKind::wheel && name.fault.empty() ? normal_project_name(name.project) : "";
}

}  // namespace

Releases::Releases(const std::vector<Input>& inputs, const RuleSettings& settings, Pool& pool)
    : settings_(settings) {
  std::map<std::string, std::vector<const Input*>> by_project;
  std::set<std::string> seen;
  for (const Input& input : inputs)
    if (const std::string project = project_named_by(input);
        !project.empty() && seen.insert(input.is_local_file() ? real_path(input.path) : input.path).second)
      by_project[project].push_back(&input);
  for (const auto& [project, files] : by_project)
    if (files.size() > 1) compare(files, pool);
}

void Releases::compare(const std::vector<const Input*>& inputs, Pool& pool) {
  std::vector<ReleaseFile> files(inputs.size());
  std::vector<std::optional<Result>> sdists(inputs.size());
  pool.for_each(inputs.size(), [&](size_t i) {
    if (inputs[i]->kind == InputKind::wheel) {
      Strings members;
      const WheelListing listing = list_wheel(*inputs[i], &members);
      files[i] = ReleaseFile(listing, members);
      return;
    }
    try {
      const Sdist sdist = read_sdist(*inputs[i]);
      files[i] = ReleaseFile(sdist);
      sdists[i] = result_of(sdist, settings_);
    } catch (const Failure&) {
      return;  // its own audit will tell
    }
  });
  for (size_t i = 0; i < inputs.size(); ++i)
    if (std::optional<Result>& sdist = sdists[i]) sdists_.emplace(inputs[i]->path, std::move(*sdist));
  for (const Rule* rule : all_rules()) {
    if (rule->check_release == nullptr) continue;
    ReleaseFindings found;
    rule->check_release(files, found);
    for (auto& [file, findings] : found) {
      for (Finding& finding : findings) finding.rule = rule->id;
      append(findings_[inputs[static_cast<size_t>(file - files.data())]->path],
             reports_of(std::move(findings)));
    }
  }
}

std::vector<FindingReport> Releases::findings_on(const std::string& path) const {
  const auto found = findings_.find(path);
  return found != findings_.end() ? found->second : std::vector<FindingReport>();
}

Result Releases::check_sdist(const Input& sdist) const {
  const auto known = sdists_.find(sdist.path);
  return known != sdists_.end() ? known->second : result_of(read_sdist(sdist), settings_);
}

}  // namespace wheelaudit
