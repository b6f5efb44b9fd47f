// The facts that `show`, `diff` and the fuller formats need.
#pragma once

#include "wheelaudit/loader/opening.hpp"
#include "wheelaudit/reach/reachability.hpp"
#include "wheelaudit/rules/needs.hpp"

namespace wheelaudit {

// Each file's own facts.
std::vector<BinaryReport> describe_binaries(const Tree& tree);

struct LoadsToDescribe {
  const Surroundings& surroundings;
  const Needs& needs;
  const Platform& platform;
  const Reachability& reach;
  std::vector<Opening> openings;
};

// Adds to the result's binaries how they load on one platform.
void describe_loads(const LoadsToDescribe& loads, Result& result);

// The GPU targets of a whole tree. Static archives count, since they are listed and not judged.
Strings gpu_targets_of(const Tree& tree);

}  // namespace wheelaudit
