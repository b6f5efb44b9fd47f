// What someone who installs can do about a library that a target lacks, or may lack.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Gives a finding about one of `libraries` its remedy, and the details that a report's to-do list is made
// from: `system_library`, and `package` or `supplier` where one is known.
void tell_how_to_get(const Platform& platform, const Strings& libraries, Finding& finding);

}  // namespace wheelaudit
