#include "wheelaudit/driver/newest.hpp"

#include "driver/offered_releases.hpp"
#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::driver {

namespace {

class ReleaseSearch {
 public:
  ReleaseSearch(const Requirement& requirement, const Setup& setup, Runner& runner,
                const scan::PassedOver& tell)
      : requirement_(requirement),
        runner_(runner),
        criteria_(setup.criteria_for(InputKind::wheel)),
        tell_(tell) {
    for (const systems::Target* target : criteria_.targets)
      if (packaging::applies(requirement, environment_on(*target, {}).markers, {}) != Answer::no)
        targets_.push_back(target);
  }

  bool has_targets() const { return !targets_.empty(); }

  void constrain(const install::RequirementsFiles& constraints) {
    const auto markers_on = [&](const systems::Target* target) {
      return environment_on(*target, {}).markers;
    };
    add_constraints(requirement_, constraints, transformed(targets_, markers_on), tell_);
  }

  std::string run(const install::Index& index) {
    const auto installs = [&](std::span<const install::OfferedFile> files) {
      return std::ranges::all_of(targets_, [&](const systems::Target* target) {
        return install::best_file(files, environment_on(*target, files)) != nullptr;
      });
    };
    const std::vector<OfferedRelease> releases = offered_releases(index, requirement_, installs);
    takes_wheels_ = index.settings().takes_wheels_of(requirement_.project);
    for (const OfferedRelease& release : releases) {
      Strings remarks;
      const std::string fault =
          release.obstacle.empty() ? find_fault(release.files, remarks) : release.obstacle;
      for (const std::string& line : fault.empty() ? remarks : Strings{fault})
        tell_(fmt::format("{} {}: {}", requirement_.project, release.version, line));
      if (fault.empty()) return pin_for(requirement_.project, release, releases);
    }
    tell_(fmt::format(
        fmt::runtime(releases.empty() ? "the index has no release that meets {}" : "no release of {} works"),
        requirement_.text));
    return "";
  }

 private:
  install::TargetEnvironment environment_on(const systems::Target& target,
                                            std::span<const install::OfferedFile> files) const {
    const auto names = transformed(files, [](const install::OfferedFile& file) { return &file.name; });
    return environments_for_pins(&target, names, criteria_.platform,
                                 [&](const install::TargetEnvironment& each) -> size_t {
                                   const install::OfferedFile* file = install::best_file(files, each);
                                   return file == nullptr ? 2 : file->input.kind == InputKind::sdist ? 1 : 0;
                                 })[0];
  }

  // Empty if it works. Nothing is downloaded until each target has a wheel.
  std::string find_fault(const std::vector<install::OfferedFile>& files, Strings& remarks) {
    if (install::are_all_yanked(files)) remarks.push_back(install::describe_yanking(files[0]));
    std::map<const install::OfferedFile*, std::vector<const systems::Target*>> takers;
    for (const systems::Target* target : targets_) {
      const install::TargetEnvironment environment = environment_on(*target, files);
      const install::OfferedFile* file = install::best_file(files, environment);
      if (file == nullptr || file->input.kind == InputKind::sdist)
        return fmt::format(
            "{} for {} ({}): {}", file == nullptr ? "no file" : "only an sdist", target->name(),
            environment.title(),
            takes_wheels_ ? install::why_none_installs(files, environment) : "pip's no-binary is set for it");
      takers[file].push_back(target);
      if (environment.python.version != environment_on(*target, {}).python.version)
        remarks.push_back(fmt::format("{} names no Python, so this is for {}; give --python-version",
                                      target->name(), environment.title()));
    }
    for (const auto& [file, targets] : takers)
      if (std::string fault = fault_in(runner_.run({file->input, criteria_, targets}), remarks);
          !fault.empty())
        return fault;
    return "";
  }

  std::string fault_in(const Result& result, Strings& remarks) const {
    if (result.verdict == Verdict::error) throw Failure(result.error);
    std::vector<const FindingReport*> faults;
    for (const FindingReport& finding : result.findings) {
      if (finding.flags.unknown)
        add_unique(remarks, fmt::format("unknown on {}: {}", listed(finding.targets), finding.message));
      if (finding.severity != Severity::note && !finding.is_baselined) faults.push_back(&finding);
    }
    if (result.verdict == Verdict::pass) return "";
    return fmt::format(
        "{} fails{}: {}{}", base_name(result.path),
        faults.at(0)->targets.empty() ? "" : " on " + listed(faults[0]->targets),
        report::told_briefly(*faults[0]),
        faults.size() > 1 ? fmt::format(" (and {})", counted(faults.size() - 1, "more finding")) : "");
  }

  Requirement requirement_;
  Runner& runner_;
  const Criteria& criteria_;
  const scan::PassedOver& tell_;
  std::vector<const systems::Target*> targets_;  // where the requirement may apply
  bool takes_wheels_ = true;
};

}  // namespace

Newest find_newest(const Requirement& requirement, const install::RequirementsFiles& constraints,
                   const install::Index& index, const Setup& setup, Runner& runner,
                   const scan::PassedOver& tell) {
  ReleaseSearch search(requirement, setup, runner, tell);
  search.constrain(constraints);
  if (search.has_targets()) return {true, search.run(index)};
  tell(fmt::format("{}: its marker holds on no target; passed over", requirement.text));
  return {false};
}

}  // namespace wheelaudit::driver
