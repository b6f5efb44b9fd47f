#include "wheelaudit/driver/newest.hpp"

#include "wheelaudit/install/index/requirement_pins.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::driver {

namespace {

using FilesByVersion =
    std::map<std::optional<packaging::ProjectVersion>, std::vector<install::OfferedFile>, std::greater<>>;

std::string told_briefly(const FindingReport& finding) {
  return fmt::format("{}[{}]: {}{}{}", name_of(finding.severity), finding.rule, finding.member,
                     finding.member.empty() ? "" : ": ", finding.message);
}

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

  // A constraint counts if it may hold on any of the targets.
  void constrain(const install::RequirementsFiles& constraints) {
    for (const install::RequirementsFiles::Line& line : constraints.lines) {
      const auto holds_on = [&](const systems::Target* target) {
        return packaging::applies(line.requirement, environment_on(*target, {}).markers, {}) != Answer::no;
      };
      if (!line.is_constraint || line.requirement.project != requirement_.project ||
          std::ranges::none_of(targets_, holds_on))
        continue;
      if (!line.location.empty())
        throw Failure(fmt::format("{}: {} is given by its address, so there is no release to choose",
                                  line.where, requirement_.project));
      requirement_.specifier += "," + line.requirement.specifier;
      requirement_.text += fmt::format(" with {} ({})", line.requirement.text, line.where);
      tell_(fmt::format("{}: pip's constraint {} holds too", line.where, line.requirement.text));
    }
  }

  std::string run(const install::Index& index) {
    FilesByVersion releases;
    for (install::OfferedFile& file : index.files_of(requirement_.project, requirement_.specifier))
      releases[packaging::ProjectVersion::parse(file.version)].push_back(std::move(file));
    takes_prereleases_ = index.settings().prereleases.first_holds_for(requirement_.project) == true ||
                         must_take_prereleases(releases);
    takes_wheels_ = index.settings().takes_wheels_of(requirement_.project);
    takes_yanked_ = install::is_exact(requirement_) && std::ranges::all_of(releases, [](const auto& release) {
                      return install::are_all_yanked(release.second);
                    });
    Strings passed_over;
    for (auto& [version, files] : releases) {
      const std::string text = files[0].version;
      Strings remarks;
      const std::string fault = find_fault(version, files, remarks);
      for (const std::string& line : fault.empty() ? remarks : Strings{fault})
        tell_(fmt::format("{} {}: {}", requirement_.project, text, line));
      if (fault.empty()) return constraint_for(text, passed_over);
      passed_over.push_back(text);
    }
    tell_(fmt::format(
        fmt::runtime(releases.empty() ? "the index has no release that meets {}" : "no release of {} works"),
        requirement_.text));
    return "";
  }

 private:
  // `==2.0` would also admit a 2.0+cu121 that was passed over, and pip would prefer that.
  std::string constraint_for(const std::string& version, const Strings& passed_over) const {
    const auto is_admitted = [&](const std::string& other) { return before(other, "+") == version; };
    return requirement_.project + (std::ranges::any_of(passed_over, is_admitted) ? "===" : "==") + version;
  }

  install::TargetEnvironment environment_on(const systems::Target& target,
                                            std::span<const install::OfferedFile> files) const {
    const auto names = transformed(files, [](const install::OfferedFile& file) { return &file.name; });
    return environments_for_pins(&target, names, criteria_.platform,
                                 [&](const install::TargetEnvironment& each) -> size_t {
                                   const install::OfferedFile* file = install::best_file(files, each);
                                   return file == nullptr ? 2 : file->input.kind == InputKind::sdist ? 1 : 0;
                                 })[0];
  }

  // pip takes them if the specifier names one, or nothing else can be installed.
  bool must_take_prereleases(const FilesByVersion& releases) const {
    const auto installs = [&](const auto& release) {
      return release.first && !release.first->is_prerelease() &&
             std::ranges::all_of(targets_, [&](const systems::Target* target) {
               return install::best_file(release.second, environment_on(*target, release.second)) != nullptr;
             });
    };
    return std::ranges::any_of(packaging::clauses_of(requirement_.specifier),
                               &packaging::VersionClause::asks_for_prerelease) ||
           std::ranges::none_of(releases, installs);
  }

  // Empty if it works. Nothing is downloaded until each target has a wheel.
  std::string find_fault(const std::optional<packaging::ProjectVersion>& version,
                         std::vector<install::OfferedFile>& files, Strings& remarks) {
    if (install::are_all_yanked(files) && !takes_yanked_) return install::describe_yanking(files[0]);
    if (takes_yanked_) remarks.push_back(install::describe_yanking(files[0]));
    if (version && version->is_prerelease() && !takes_prereleases_) return "a pre-release, which takes --pre";
    std::erase_if(files, [&](const install::OfferedFile& file) { return file.yanked && !takes_yanked_; });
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
        faults.at(0)->targets.empty() ? "" : " on " + listed(faults[0]->targets), told_briefly(*faults[0]),
        faults.size() > 1 ? fmt::format(" (and {})", counted(faults.size() - 1, "more finding")) : "");
  }

  Requirement requirement_;
  Runner& runner_;
  const Criteria& criteria_;
  const scan::PassedOver& tell_;
  std::vector<const systems::Target*> targets_;  // where the requirement may apply
  bool takes_prereleases_ = false;
  bool takes_yanked_ = false;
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
