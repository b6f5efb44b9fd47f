// The passes of a job, from an input to its findings. Those depend on the input's content, on what is
// installed with it and on the criteria. They do not depend on ignores, the baseline or --strict, so a cache
// can keep them.
#pragma once

#include "wheelaudit/driver/placement.hpp"

namespace wheelaudit::driver {

struct Analysis {
  Result result;  // all its verdicts are still `pass`
  std::vector<const systems::Plat*> plats_applied;
  // What it rests on, unless it comes from the cache.
  std::shared_ptr<const Tree> tree;
  Siblings siblings;
};

// Throws Failure if the input cannot be opened.
Analysis run_passes(const Job& job, const Shared& shared);

}  // namespace wheelaudit::driver
