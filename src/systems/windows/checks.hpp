// The checks that only Windows has.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::systems {

void check_python_dll(const rules::PlatformContext& context, Findings& out);
void check_delayed_dlls(const rules::PlatformContext& context, Findings& out);
// A bundled msvcp140.dll that is too old for the wheel's own code, or for that of others.
void check_cpp_runtime(const rules::PlatformContext& context, Findings& out);

}  // namespace wheelaudit::systems
