// From findings to a verdict. This needs the result alone, and none of the input.
#pragma once

#include "wheelaudit/driver/baseline.hpp"
#include "wheelaudit/driver/ignore.hpp"

namespace wheelaudit::driver {

struct VerdictPolicy {
  std::span<const Ignore> ignores;
  bool strict = false;
  FailOn fail_on = FailOn::promise;
  Baseline* baseline = nullptr;
};

// Drops what is ignored, makes a warning of each error that `fail_on` lets pass, and gives the input, each
// target and each distribution its verdict. What the baseline has does not fail. Returns the ignores that
// matched.
std::set<const Ignore*> apply_policy(const VerdictPolicy& policy, Result& result);

}  // namespace wheelaudit::driver
