// Places an input among what will be installed with it: its siblings, or the stacks that pick it.
#pragma once

#include "wheelaudit/driver/plan.hpp"
#include "wheelaudit/driver/scanned_stacks.hpp"

namespace wheelaudit::driver {

// What the jobs of a run have in common.
struct Shared {
  const Setup& setup;
  SiblingIndex& siblings;
  const ScannedStacks* stacks;  // null if there are none, or the cache has all their results
};

// What comes with an input on one target.
struct Placement {
  const systems::Target* target;  // null if there is none
  std::shared_ptr<const analysis::Installation> installation;
  std::vector<const install::Stack*> stacks;
};

struct Placements {
  // For the tags and for the rules that need no platform, the first serves.
  rules::InputContext context(const rules::RuleSettings& settings) const;
  // Each name once.
  Strings targets() const;

  std::vector<Placement> all;  // at least one. A target has one for each lock file that picks the input
  Siblings siblings;           // of an input that is in no stack
  std::unique_ptr<const install::Stack> environment;
};

Placements place(const Tree& tree, const Job& job, const Shared& shared);

}  // namespace wheelaudit::driver
