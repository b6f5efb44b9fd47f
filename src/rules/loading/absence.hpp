// The words for a library that the loader did not find. Three rules share them.
#pragma once

#include "wheelaudit/analysis/imports/provider.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// Adds a finding for each absence of one kind, with who needs the library and each place tried.
void report_absences(const PlatformContext& context, analysis::Provider::Kind kind, Findings& out);

// The remedy for one of `libraries`. It adds the details that a report's to-do list is made from:
// `system_library`, and `package` or `supplier` where one is known.
std::string how_to_get(const analysis::Platform& platform, const std::string& library,
                       const Strings& libraries, Details& details);

}  // namespace wheelaudit::rules
