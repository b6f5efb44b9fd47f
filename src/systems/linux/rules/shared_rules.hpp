#pragma once

#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

const rules::SystemRules& linux_rules();

// Its checks for `symbol-undefined` and `library-clash`.
void check_linux_symbols(const LinuxContext& context, Findings& out);
void check_linux_clashes(const LinuxContext& context, Findings& out);
void check_overridden_runtime(const LinuxContext& context, Findings& out);

// What the loader prints for a symbol without a version.
std::string undefined_symbol_message(const File& file, std::string_view symbol, Libc libc);

}  // namespace wheelaudit::systems
