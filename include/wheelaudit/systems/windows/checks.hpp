// The checks that only Windows has.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

void check_python_dll(const Trial& trial, Findings& out);
void check_delayed_dlls(const Trial& trial, Findings& out);
// A bundled msvcp140.dll that is too old for the wheel's own code, or for that of others.
void check_cpp_runtime(const Trial& trial, Findings& out);

}  // namespace wheelaudit
