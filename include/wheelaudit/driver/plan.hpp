// From the options and the inputs to jobs. Only names and metadata are read, and nothing changes afterwards.
#pragma once

#include "wheelaudit/driver/setup.hpp"
#include "wheelaudit/driver/stacks.hpp"

namespace wheelaudit::driver {

// The audit of one input.
struct Job {
  bool is_of_installation() const { return !stacks.empty() || input.kind == InputKind::environment; }

  const scan::Input& input;
  const Criteria& criteria;
  std::span<const systems::Target* const> targets;  // those of the criteria, or some of them
  std::span<const Stacks::Planned* const> stacks;   // that pick it
  const Result* without_wheel = nullptr;            // all that there is to say, if a project gives no wheel
  const Tree* tree = nullptr;                       // if it is read already
  std::uint64_t index = 0;                          // of its result, among those of all shards
};

struct Plan {
  std::vector<Job> jobs;
  std::vector<scan::Input>
      inputs;  // of the jobs. With --stack only those that are picked, and what pins add comes last
  Strings not_picked;
  std::unique_ptr<SiblingIndex> siblings;
  std::unique_ptr<const PinnedStacks> pinned;
  std::unique_ptr<const Stacks> stacks;
  MissingWheelResults missing_wheels;
  SiblingIndex::ReadTrees* shared_trees =
      nullptr;  // with other plans, so that a stack's wheels are read once
};

Setup::Expected expected_of(const std::vector<scan::Input>& inputs,
                            const std::vector<install::PinList>& pins = {});

// Each list of pins is a stack of its own, unless --stack joins all the inputs. Throws Failure.
Plan make_plan(const Setup& setup, std::vector<scan::Input> inputs, std::vector<install::PinList> pins = {});

// The wheels of a plan's stacks, with other releases of some projects. Both must outlive the result.
Plan with_releases(const Plan& plan, const Setup& setup, const Stacks::Replacements& replacements,
                   const std::set<std::string>& left_out);

// The targets, and this machine if an environment is checked against it.
std::vector<TargetReport> describe_targets(const Setup& setup, const Plan& plan);

}  // namespace wheelaudit::driver
