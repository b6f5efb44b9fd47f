#pragma once

#include "wheelaudit/systems/linux/rules/trial.hpp"

namespace wheelaudit {

const SystemRules& linux_rules();

// Its checks for `symbol-undefined` and `library-clash`.
void check_linux_symbols(const LinuxTrial& trial, Findings& out);
void check_linux_clashes(const LinuxTrial& trial, Findings& out);

// What the loader prints for a symbol without a version.
std::string undefined_symbol_message(const File& file, std::string_view symbol, Libc libc);

}  // namespace wheelaudit
