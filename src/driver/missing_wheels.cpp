#include "wheelaudit/driver/missing_wheels.hpp"

#include "driver/findings.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::driver {

void MissingWheelResults::add(const install::MissingWheel& missing, const systems::Target* target) {
  Result& result = by_path_[missing.path];
  result.kind = kind_of(missing);
  result.name = missing.project.empty() ? base_name(missing.path) : missing.project;
  result.version = missing.version;
  if (missing.is_built()) result.verdict = Verdict::unknown;
  if (target != nullptr) add_unique(result.targets, {target->name(), result.verdict});
  for (FindingReport& finding : word_alone(run_rules(&rules::Rule::check_missing_wheel, missing))) {
    auto told = std::ranges::find(result.findings, finding.message, &FindingReport::message);
    if (told == result.findings.end()) told = result.findings.insert(told, std::move(finding));
    if (target != nullptr) add_unique(told->targets, target->name());
  }
}

void MissingWheelResults::add_sdist(const scan::Input& sdist, const std::string& environment,
                                    const systems::Target* target) {
  const auto [project, version] = scan::release_named_by(base_name(sdist.path));
  add({install::MissingWheel::Cause::sdist, sdist.path, project + " " + version, environment, "", project,
       version},
      target);
}

const Result* MissingWheelResults::find(const std::string& path) const { return find_in(by_path_, path); }

}  // namespace wheelaudit::driver
