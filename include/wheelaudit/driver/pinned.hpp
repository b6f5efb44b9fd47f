// From lock files and requirements to the files that an installer would take on each target. Nothing is
// fetched yet.
#pragma once

#include "wheelaudit/driver/missing_wheels.hpp"

namespace wheelaudit::driver {

// Where pins are installed, for a target or for none. A lock file has wheels for many machines and Pythons,
// and each costs a download, so what is left open is narrowed more than for --stack. A named target is x86_64
// unless --cpu says otherwise. Of the places where least is `lacking`, each kind of machine keeps its newest
// Python.
std::vector<install::TargetEnvironment> environments_for_pins(
    const systems::Target* target, std::span<const WheelName* const> wheels,
    const systems::PlatformOptions& options,
    const std::function<size_t(const install::TargetEnvironment&)>& lacking);

class PinnedStacks {
 public:
  struct Planned {
    const systems::Target* target;  // null if there is none
    install::TargetEnvironment environment;
    install::Selection selection;
  };

  // Each list is a stack of its own, unless all are installed `together`.
  PinnedStacks(std::vector<install::PinList> lists, bool together,
               const std::vector<const systems::Target*>& targets, const systems::PlatformOptions& options);

  const std::deque<Planned>& planned() const { return planned_; }
  // The wheels, and an input for each missing wheel and each error. A file that several stacks take comes
  // several times.
  const std::vector<scan::Input>& inputs() const { return inputs_; }

 private:
  void plan(std::span<const install::PinList> lists, const systems::Target* target,
            const systems::PlatformOptions& options);

  std::vector<install::PinList> lists_;
  std::deque<Planned> planned_;
  std::vector<scan::Input> inputs_;
};

}  // namespace wheelaudit::driver
