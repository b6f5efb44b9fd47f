// What the passes of a job give. It depends on the input's content, on what is installed with it and on the
// criteria. It does not depend on ignores, the baseline or --strict, so a cache can keep it.
#pragma once

#include "wheelaudit/driver/plan.hpp"

namespace wheelaudit::driver {

struct Analysis {
  Result result;  // all its verdicts are still `pass`
  std::vector<const systems::Plat*> plats_applied;
  // What it rests on, unless it comes from the cache.
  std::shared_ptr<const Tree> tree;
  ChosenSiblings siblings;
};

}  // namespace wheelaudit::driver
