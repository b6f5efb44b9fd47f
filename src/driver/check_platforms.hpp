// Runs the rules: first those of the input itself, and then those of each platform, with the binaries loaded
// there.
#pragma once

#include <future>

#include "driver/findings.hpp"
#include "wheelaudit/driver/placement.hpp"

namespace wheelaudit::driver {

// The findings of the rules that need no platform. The first thread that waits for them runs those rules.
using PendingFindings = std::shared_future<Findings>;
PendingFindings check_input(const rules::InputContext& input, const Setup& setup);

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
Checked check_platforms(const PlatformCheck& check, const PendingFindings& of_input, Result& result);

}  // namespace wheelaudit::driver
