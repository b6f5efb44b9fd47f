// The facts that `show`, `diff` and the fuller formats need.
#pragma once

#include "wheelaudit/loader/opening.hpp"
#include "wheelaudit/reach/reachability.hpp"
#include "wheelaudit/rules/needs.hpp"

namespace wheelaudit {

// All that the tree alone tells. `with_binaries` adds each file's own facts.
Result describe_input(const Tree& tree, const Strings& targets, bool with_binaries);

void describe_needs(const Needs& needs, Result& result);

struct LoadsToDescribe {
  const Surroundings& surroundings;
  const Needs& needs;
  const Platform& platform;
  const Reachability& reach;
  std::vector<Opening> openings;
};

// Adds to the result's binaries how they load on one platform.
void describe_loads(const LoadsToDescribe& loads, Result& result);

}  // namespace wheelaudit
