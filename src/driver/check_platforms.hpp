// Runs the rules: first those of the input itself, and then those of each platform, with the binaries loaded
// there.
#pragma once

#include "driver/findings.hpp"
#include "wheelaudit/driver/placement.hpp"

namespace wheelaudit::driver {

// What needs no platform.
struct Survey {
  struct OfSystem {
    const systems::System* system;
    std::unique_ptr<const rules::Needs> needs;  // null if it passed a limit
    Findings findings;
  };

  Findings findings;
  std::vector<OfSystem> systems;  // those that are concerned with the input
};

Survey survey_input(const rules::InputContext& input, Pool& pool);

struct PlatformCheck {
  const Setup& setup;
  const Criteria& criteria;
  const Placements& placements;
  const rules::InputContext& input;
  Stopwatch& watch;
};

struct Checked {
  FindingsByPlatform findings;
  std::vector<const systems::Plat*> plats_applied;
};

// It adds to the result what the binaries need, and how they load.
Checked check_platforms(const PlatformCheck& check, Survey survey, Result& result);

}  // namespace wheelaudit::driver
