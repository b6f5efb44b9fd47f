#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

const SystemRules& linux_rules();

// What the loader prints for a symbol without a version.
std::string undefined_symbol_message(const File& file, std::string_view symbol, Libc libc);

}  // namespace wheelaudit
