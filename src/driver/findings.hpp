// The last pass: from the findings of all platforms to those of a result.
#pragma once

#include "wheelaudit/driver/plan.hpp"

namespace wheelaudit::driver {

struct FindingsByPlatform {
  Strings targets;  // all of them, in order
  Findings of_input;
  std::vector<std::pair<std::string, Findings>> on_targets;  // without a name, in a stack that has no target
  std::vector<Findings> on_tags;
};

// Worst first, and then by rule and member. With FailOn::promise, a broken tag fails even if it hurts no
// target.
Findings merge_findings(FindingsByPlatform findings, FailOn fail_on);

// Adds what only a variant of a platform shows, with its condition as evidence.
void add_findings_of_variant(Findings& findings, Findings of_variant, const std::string& condition);

// Findings that belong to no tree, as those of an sdist do, in words for whoever builds.
std::vector<FindingReport> word_alone(Findings findings);

// For the reader that the job's criteria name.
std::vector<FindingReport> word_findings(Findings findings, const Tree& tree, const Job& job);

}  // namespace wheelaudit::driver
