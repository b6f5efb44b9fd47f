// The parts that system.cpp puts together: the search for DLLs, and Windows' own checks.
#pragma once

#include "systems/common/loader.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::systems {

// Part of Windows, or one of the API sets that stand for such a DLL.
bool is_windows_dll(std::string_view dll);
bool is_interpreter_dll(std::string_view dll);

std::unique_ptr<PlainLoader> make_windows_loader(const analysis::Installation& installation,
                                                 const TagPlatform& platform);

void check_python_dll(const rules::PlatformContext& context, Findings& out);
void check_delayed_dlls(const rules::PlatformContext& context, Findings& out);
// A bundled msvcp140.dll that is too old for the wheel's own code, or for that of others.
void check_cpp_runtime(const rules::PlatformContext& context, Findings& out);

}  // namespace wheelaudit::systems
