// How the formats tell what a group of findings breaks. Nothing here is escaped.
#pragma once

#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::report {

// The modules and commands, and under that the chain that leads from the first to the fault. Empty if it is
// not known to break any.
Strings breakage_lines(const FindingGroup& group, bool whole);

// The same in a few words: the first name, and how many more.
std::string breakage_in_short(const FindingGroup& group);

// All that one rule has to say of optional parts, in two lines: what is wrong, and which members.
std::pair<std::string, std::string> sum_up_optional(std::span<const FindingGroup> groups);

}  // namespace wheelaudit::report
