#include "driver/constrain/trials.hpp"

#include "wheelaudit/driver/install_command.hpp"
#include "wheelaudit/install/layout.hpp"
#include "wheelaudit/scan/disk.hpp"

namespace wheelaudit::driver {

namespace {

void add_faults(const Result& result, Trial& trial) {
  if (result.verdict == Verdict::error) throw Failure(result.error);
  for (const FindingReport& finding : result.findings) {
    const Fault fault{normal_project_name(is_distribution(result.kind) ? result.name : finding.distribution),
                      finding};
    const bool is_unmet =
        fault.is_unmet_requirement() && finding.severity != Severity::note && !finding.flags.unknown;
    if (!finding.is_baselined && (finding.severity == Severity::error || is_unmet))
      trial.faults.push_back(fault);
  }
}

void add_requirements(const std::string& requirer, std::span<const Requirement> requirements,
                      const packaging::MarkerValues& markers, const Strings& extras, Trial& trial) {
  for (const Requirement& requirement : requirements) {
    if (packaging::applies(requirement, markers, extras) == Answer::no) continue;
    trial.required[requirer].push_back(requirement.project);
    if (!requirement.specifier.empty())
      trial.demands[requirement.project].emplace(requirer, requirement.specifier);
  }
}

class StackTrials final : public Trials {
 public:
  StackTrials(const Setup& setup, Plan& plan) : setup_(setup), plan_(plan) {
    plan.shared_trees = &trees_;
    const Plan no_jobs = make_plan(setup, {});
    Runner runner(setup, no_jobs);
    for (const Job& job : plan.jobs)
      if (job.stacks.empty() || job.without_wheel != nullptr) without_wheel_.push_back(runner.run(job));
  }

  std::vector<install::TargetEnvironment> environments() const override {
    return transformed(plan_.stacks->planned(),
                       [](const Stacks::Planned& each) { return each.stack.environment; });
  }

  Trial run(const Swaps& swaps, const std::set<std::string>& left_out) override {
    Stacks::Replacements replacements;
    for (const auto& [project, wheels] : swaps)
      for (const scan::Input& wheel : wheels) replacements[project].push_back(&listing_of(wheel));
    const Plan plan = with_releases(plan_, setup_, replacements, left_out);
    Trial trial;
    for (const Result& result : without_wheel_)
      if (!swaps.contains(normal_project_name(result.name))) add_faults(result, trial);
    Runner runner(setup_, plan);
    for (const Job& job : plan.jobs) add_faults(runner.run(job), trial);
    for (const Stacks::Planned& planned : plan.stacks->planned()) {
      for (const auto& [name, project] : planned.stack.projects) trial.versions[name] = project.version;
      for (const auto& [name, pick] : planned.picks)
        add_requirements(name, pick.wheel->requirements, planned.stack.environment.markers,
                         planned.stack.projects.at(name).extras, trial);
    }
    return trial;
  }

 private:
  const scan::WheelListing& listing_of(const scan::Input& wheel) {
    const auto [known, is_new] = listings_.try_emplace(wheel.path);
    return is_new ? known->second = setup_.lister()(wheel) : known->second;
  }

  const Setup& setup_;
  const Plan& plan_;
  SiblingIndex::ReadTrees trees_;
  std::map<std::string, scan::WheelListing> listings_;  // by path
  std::vector<Result> without_wheel_;                   // of inputs that are in no stack
};

class EnvironmentTrials final : public Trials {
 public:
  EnvironmentTrials(const Setup& setup, const Plan& plan)
      : setup_(setup),
        job_(plan.jobs[0]),
        runner_(setup, plan),
        tree_(scan::scan_disk(job_.input.path, job_.input.kind, setup.context,
                              setup.options.settings.python_path)) {}

  std::vector<install::TargetEnvironment> environments() const override {
    return transformed(job_.targets, [&](const systems::Target* target) {
      const auto lacks_nothing = [](const install::TargetEnvironment& /*any*/) -> size_t { return 0; };
      install::TargetEnvironment machine =
          environments_for_pins(target, {}, job_.criteria.platform, lacks_nothing)[0];
      for (const python::PythonInstallation& own : rules::cpythons_of(*tree_)) {
        packaging::MarkerValues markers = install::stack_of_environment(*tree_).environment.markers;
        machine.python = own;
        machine.python.release = tree_->python_release;
        std::erase_if(machine.markers, [](const auto& marker) { return mentions(marker.first, "version"); });
        markers.merge(machine.markers);
        machine.markers = std::move(markers);
      }
      return machine;
    });
  }

  // An environment has one wheel of a project, whatever the target.
  Trial run(const Swaps& swaps, const std::set<std::string>& left_out) override {
    std::vector<const Tree*> wheels;
    for (const auto& [project, files] : swaps) wheels.push_back(&tree_of(files[0]));
    const std::unique_ptr<const Tree> changed =
        wheels.empty() ? nullptr : install::lay_over(*tree_, wheels, left_out);
    Job job = job_;
    job.tree = changed ? changed.get() : tree_.get();
    Trial trial;
    add_faults(runner_.run(job), trial);
    for (const auto& [name, project] : install::stack_of_environment(*job.tree).projects)
      trial.versions[name] = project.version;
    for (const install::TargetEnvironment& environment : environments())
      for (const auto& package : job.tree->packages)
        add_requirements(normal_project_name(package->name.project), package->requirements,
                         environment.markers, {}, trial);
    return trial;
  }

  std::string command_for(const std::map<std::string, std::string>& pins) const override {
    const auto pinned = std::ranges::find_if(tree_->packages, [&](const auto& each) {
      return pins.contains(normal_project_name(each->name.project));
    });
    if (pinned == tree_->packages.end()) return "";
    return install_command((*pinned)->installer, *tree_, job_.input.path,
                           transformed(pins, [](const auto& pin) { return pin.second; }));
  }

 private:
  const Tree& tree_of(const scan::Input& wheel) {
    std::unique_ptr<const Tree>& tree = wheels_[wheel.path];
    if (!tree) tree = scan::scan_wheel(wheel, setup_.context);
    return *tree;
  }

  const Setup& setup_;
  const Job& job_;
  Runner runner_;
  std::unique_ptr<const Tree> tree_;
  std::map<std::string, std::unique_ptr<const Tree>> wheels_;  // by path
};

}  // namespace

std::unique_ptr<Trials> make_trials(const Setup& setup, Plan& plan) {
  if (plan.stacks) return std::make_unique<StackTrials>(setup, plan);
  return std::make_unique<EnvironmentTrials>(setup, plan);
}

}  // namespace wheelaudit::driver
