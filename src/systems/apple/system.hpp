// The parts that system.cpp puts together: dyld's search, and Apple's own checks.
#pragma once

#include "systems/apple/platform.hpp"
#include "systems/common/loader.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::systems {

std::unique_ptr<PlainLoader> make_dyld(const analysis::Installation& installation,
                                       const ApplePlatform& platform);

void check_signatures(const rules::PlatformContext& context, Findings& out);
void check_load_commands(const rules::PlatformContext& context, Findings& out);
// Symbols that the linker left for any loaded file to define.
void check_apple_cpus(const rules::PlatformContext& context, Findings& out);
void check_flat_symbols(const rules::PlatformContext& context, Findings& out);
// What will not survive the move of each binary into a framework of its own, on iOS.
void check_framework_links(const rules::PlatformContext& context, Findings& out);
void check_framework_types(const rules::PlatformContext& context, Findings& out);

}  // namespace wheelaudit::systems
