// Puts the words of a finding together for its reader. Nothing changes them afterwards.
#pragma once

#include "wheelaudit/driver/setup.hpp"

namespace wheelaudit::driver {

// For whoever builds.
FindingReport word_finding(Finding finding);

// For the reader that the criteria name.
std::vector<FindingReport> word_findings(Findings findings, const Tree& tree, const Criteria& criteria);

}  // namespace wheelaudit::driver
