#include "wheelaudit/driver/checked_stacks.hpp"

#include "driver/stack_check.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/python/code.hpp"
#include "wheelaudit/scan/scratch.hpp"

namespace wheelaudit::driver {

class CheckedStacks::Run {
 public:
  Run(const Plan& plan, const Setup& setup, CheckedStacks& out) : setup_(setup), out_(out) {
    for (const auto& [path, tree] : out.trees_)
      sibling_trees_[path] = tree->binaries.empty() ? tree : as_sibling(*tree);
    for (const Stacks::Planned& planned : plan.stacks->planned()) add(planned);
    for (const Job& job : plan.jobs)
      if (!job.stacks.empty() && out.tree_of(job.input))
        wheels_.emplace_back(&job, &out.outcomes_[job.input.path]);
  }

  // The stacks come first, since they take longest.
  void run() {
    setup_.context.pool.for_each(
        groups_.size() + wheels_.size(),
        [&](size_t task) {
          task < groups_.size() ? check(groups_[task]) : check(wheels_[task - groups_.size()]);
        },
        Pool::Level::outer);
    std::map<const Stacks::Planned*, StackCheck::Wheels> judged;
    for (Wheel& wheel : wheels_)
      for (const Stacks::Planned* planned : wheel.job->stacks)
        if (!wheel.outcome->failure && is_laid_out(wheel.check->tree(), *planned))
          judged[planned][wheel.check->tree().wheel()] = wheel.check.get();
    for (const auto& [planned, check] : checks_) check->hand_out(judged[planned]);
    setup_.context.pool.for_each(
        wheels_.size(),
        [&](size_t i) {
          guarded(wheels_[i], [&] { wheels_[i].outcome->analysis = wheels_[i].check->finish(); });
          wheels_[i].check.reset();
        },
        Pool::Level::outer);
  }

 private:
  // The stacks that share one layout are checked one after another.
  struct Group {
    std::vector<const Tree*> wheels;
    std::vector<size_t> checks;
    std::unique_ptr<SiblingIndex> siblings;  // for the wheels' own tags
    std::unique_ptr<const LaidOutStack> laid_out;
  };
  struct Wheel {
    const Job* job;
    Outcome* outcome;
    std::unique_ptr<InputCheck> check;
  };

  void add(const Stacks::Planned& planned) {
    std::vector<const Tree*> wheels;
    std::vector<scan::WheelListing> listings;
    for (const auto& [project, pick] : planned.picks) {
      const std::shared_ptr<const Tree> tree = out_.tree_of(pick.wheel->input);
      if (!tree || !is_laid_out(*tree, planned)) continue;
      wheels.push_back(tree.get());
      listings.push_back(*pick.wheel);
    }
    const install::TargetEnvironment& environment = planned.stack.environment;
    Strings likeness{environment.title()};
    for (const auto& [name, value] : python::visible_to_code(environment.markers))
      append(likeness, {name, value});
    for (const auto& [name, project] : planned.stack.projects)
      if (project.is_installable) likeness.push_back(name);
    Group*& group = by_content_[{wheels, likeness}];
    if (group == nullptr)
      group = &groups_.emplace_back(Group{
          .wheels = wheels,
          .siblings = std::make_unique<SiblingIndex>(std::move(listings), sibling_trees_, setup_.context)});
    group->checks.push_back(checks_.size());
    checks_.emplace_back(&planned, nullptr);
    groups_of_[&planned] = group;
  }

  void check(Group& group) {
    group.laid_out = std::make_unique<LaidOutStack>(group.wheels, *checks_[group.checks[0]].first, setup_);
    for (const size_t index : group.checks) {
      auto& [planned, check] = checks_[index];
      check = std::make_unique<StackCheck>(*planned, *group.laid_out, setup_);
      check->run();
      check->compare_with_other_order();
    }
  }

  void check(Wheel& wheel) {
    guarded(wheel, [&] {
      const Job& job = *wheel.job;
      const std::shared_ptr<const Tree> tree = out_.tree_of(job.input);
      wheel.check = std::make_unique<InputCheck>(
          job, setup_, tree, groups_of_.at(job.stacks[0])->siblings->siblings_of(*tree), job.stacks);
      wheel.check->check_by_itself();
    });
  }

  // One bad wheel does not stop the others.
  static void guarded(Wheel& wheel, const std::function<void()>& pass) try {
    if (!wheel.outcome->failure) pass();
  } catch (const std::exception&) {
    wheel.outcome->failure = std::current_exception();
  }

  const Setup& setup_;
  CheckedStacks& out_;
  SiblingIndex::ReadTrees sibling_trees_;
  std::deque<Group> groups_;
  std::map<std::pair<std::vector<const Tree*>, Strings>, Group*> by_content_;
  std::map<const Stacks::Planned*, const Group*> groups_of_;
  std::vector<std::pair<const Stacks::Planned*, std::unique_ptr<StackCheck>>> checks_;
  std::vector<Wheel> wheels_;
};

CheckedStacks::CheckedStacks(const Plan& plan, const Setup& setup) {
  Stopwatch watch(setup.options.timings);
  if (plan.shared_trees != nullptr)
    for (const scan::WheelListing* wheel : plan.stacks->picked())
      if (const auto read = plan.shared_trees->find(wheel->input.path); read != plan.shared_trees->end())
        trees_.insert(*read);
  scan_picked(*plan.stacks, setup);
  if (plan.shared_trees != nullptr) plan.shared_trees->insert(trees_.begin(), trees_.end());
  watch.lap("scan");
  try {
    run_ = std::make_unique<Run>(plan, setup, *this);
    run_->run();
  } catch (const std::exception&) {
    for (auto& [path, outcome] : outcomes_) outcome.failure = std::current_exception();
  }
}

CheckedStacks::~CheckedStacks() = default;

Analysis CheckedStacks::take(const scan::Input& wheel) {
  Outcome& outcome = outcomes_.at(wheel.path);
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  return std::move(outcome.analysis);
}

void CheckedStacks::scan_picked(const Stacks& stacks, const Setup& setup) {
  std::vector<const scan::WheelListing*> wheels = stacks.picked();
  std::erase_if(wheels, [&](const scan::WheelListing* wheel) { return trees_.contains(wheel->input.path); });
  std::mutex mutex;
  raise_open_file_limit();
  const auto is_local = [](const scan::WheelListing* wheel) { return wheel->input.is_local_file(); };
  if (const auto count = std::ranges::count_if(wheels, is_local); std::cmp_greater(count, spare_open_files()))
    throw Failure(fmt::format("a stack keeps its wheels open, and `ulimit -Hn` leaves room for {} of its {}",
                              spare_open_files(), count));
  setup.context.pool.for_each(
      wheels.size(),
      [&](size_t i) {
        const scan::Input& input = wheels[i]->input;
        const bool is_spare = stacks.is_spare(*wheels[i]);
        try {
          const std::shared_ptr<const Tree> tree = scan::scan_wheel(input, setup.context);
          if (is_spare) require_readable(*tree, input.path);
          const std::scoped_lock lock(mutex);
          trees_[input.path] = tree;
        } catch (const std::exception&) {
          if (is_spare) throw;  // an input's own audit meets the fault again, and reports it
        }
      },
      Pool::Level::outer);
  scan::free_idle_scratch();
}

}  // namespace wheelaudit::driver
