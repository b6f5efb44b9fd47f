// From lock files and requirements to the files that an installer would take on each target. Nothing is
// fetched yet.
#pragma once

#include <deque>

#include "wheelaudit/audit/gap_results.hpp"

namespace wheelaudit {

// Where pins are installed, for a target or for none. A lock file has wheels for many machines and Pythons,
// and each costs a download, so what is left open is narrowed more than for --stack. A named target is x86_64
// unless --cpu says otherwise. Of the places where least is `lacking`, each kind of machine keeps its newest
// Python.
std::vector<Destination> destinations_for_pins(const Target* target, std::span<const WheelName* const> wheels,
                                               const PlatformOptions& options,
                                               const std::function<size_t(const Destination&)>& lacking);

class PinnedStacks {
 public:
  struct Planned {
    const Target* target;  // null if there is none
    Destination destination;
    Selection selection;
  };

  // Each list is a stack of its own, unless all are installed `together`.
  PinnedStacks(std::vector<PinList> lists, bool together, const std::vector<const Target*>& targets,
               const PlatformOptions& options);

  const std::deque<Planned>& planned() const { return planned_; }
  // The wheels, and an input for each gap and each error. A file that several stacks take comes several
  // times.
  const std::vector<Input>& inputs() const { return inputs_; }

 private:
  void plan(std::span<const PinList> lists, const Target* target, const PlatformOptions& options);

  std::vector<PinList> lists_;
  std::deque<Planned> planned_;
  std::vector<Input> inputs_;
};

}  // namespace wheelaudit
