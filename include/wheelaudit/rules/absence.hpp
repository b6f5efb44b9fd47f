// The words for a library that the loader did not find. Three rules share them.
#pragma once

#include "wheelaudit/reach/supply.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Adds a finding for each absence of one kind, with who needs the library and each place tried.
void report_absences(const Trial& trial, Supply::Kind kind, Findings& out);

}  // namespace wheelaudit
