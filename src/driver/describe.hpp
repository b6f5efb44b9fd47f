// The facts that `show`, `diff` and the fuller formats need.
#pragma once

#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"
#include "wheelaudit/rules/needs.hpp"

namespace wheelaudit::driver {

// All that the tree alone tells. `with_binaries` adds each file's own facts.
Result describe_input(const Tree& tree, const Strings& targets, bool with_binaries);

void describe_needs(const rules::Needs& needs, Result& result);

struct LoadsToDescribe {
  const analysis::Installation& installation;
  const rules::Needs& needs;
  const analysis::Platform& platform;
  const analysis::Reachability& reach;
  std::vector<analysis::DlopenCandidate> openings;
};

// Adds to the result's binaries how they load on one platform.
void describe_loads(const LoadsToDescribe& loads, Result& result);

}  // namespace wheelaudit::driver
