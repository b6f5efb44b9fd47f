// Gathers the findings of one input from its targets and tags, so that each is told once.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::driver {

struct FindingsByPlatform {
  Strings targets;  // all of them, in order
  Findings of_input;
  std::vector<std::pair<std::string, Findings>> on_targets;
  std::vector<Findings> on_tags;
};

// Worst first, and then by rule and member. With FailOn::promise, a broken tag fails even if it hurts no
// target.
Findings merge_findings(FindingsByPlatform findings, FailOn fail_on);

// Adds what only a variant of a platform shows, with its condition as evidence.
void add_findings_of_variant(Findings& findings, Findings of_variant, const std::string& condition);

}  // namespace wheelaudit::driver
