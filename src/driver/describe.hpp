// The facts that `show`, `diff` and the fuller formats need.
#pragma once

#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"
#include "wheelaudit/rules/cpu_demands.hpp"
#include "wheelaudit/rules/needs.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::driver {

// All that the tree alone tells. `with_binaries` adds each file's own facts.
Result describe_input(const Tree& tree, const Strings& targets, bool with_binaries);

void describe_needs(const rules::Needs& needs, Result& result);

// The loads of one installation, by the distributions that have a file in them.
struct LoadsToDescribe {
  struct Part {
    analysis::Loads loads;
    std::vector<analysis::DlopenCandidate> openings;
    std::vector<rules::CpuDemand> cpu_demands;
  };

  LoadsToDescribe(const rules::PlatformContext& loaded, std::vector<analysis::DlopenCandidate> openings);
  // For the input itself, or for one wheel of a stack.
  const Part& part_of(const Tree& input) const;

  const rules::PlatformContext& context;
  std::map<const Package*, Part> parts;  // all is under null, unless it is a stack
};
// Adds to the result's binaries how they load on one platform.
void describe_loads(const LoadsToDescribe& loads, const Tree& input, const rules::Needs& needs,
                    Result& result);

}  // namespace wheelaudit::driver
