// What someone who installs can do about a library that a target lacks, or may lack.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// The remedy for one of `libraries`. It adds the details that a report's to-do list is made from:
// `system_library`, and `package` or `supplier` where one is known.
std::string how_to_get(const analysis::Platform& platform, const std::string& library,
                       const Strings& libraries, Details& details);

}  // namespace wheelaudit::rules
