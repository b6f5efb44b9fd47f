#include "wheelaudit/audit/gap_results.hpp"

#include "wheelaudit/audit/run_rules.hpp"
#include "wheelaudit/audit/wording.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit {

void GapResults::add(const WheelGap& gap, const Target* target) {
  Result& result = by_path_[gap.path];
  result.kind = kind_of(gap);
  result.name = gap.project.empty() ? base_name(gap.path) : gap.project;
  result.version = gap.version;
  if (gap.is_built()) result.verdict = Verdict::unknown;
  if (target != nullptr) add_unique(result.targets, {target->name(), result.verdict});
  for (Finding& finding : with_impact(run_rules(&Rule::check_gap, gap), nullptr)) {
    const auto same = std::ranges::find(result.findings, finding.cause.message, &FindingReport::message);
    FindingReport& told = same != result.findings.end()
                              ? *same
                              : result.findings.emplace_back(word_finding(std::move(finding)));
    if (target != nullptr) add_unique(told.targets, target->name());
  }
}

void GapResults::add_sdist(const Input& sdist, const std::string& destination, const Target* target) {
  const auto [project, version] = release_named_by(base_name(sdist.path));
  add({WheelGap::Cause::sdist, sdist.path, project + " " + version, destination, "", project, version},
      target);
}

const Result* GapResults::find(const std::string& path) const {
  const auto found = by_path_.find(path);
  return found != by_path_.end() ? &found->second : nullptr;
}

}  // namespace wheelaudit
