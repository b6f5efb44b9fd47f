// The checks of `python-abi-mismatch` that depend on which CPython imports a module.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// Symbols of CPython's C API that the interpreter lacks.
void check_python_symbols(const PlatformContext& context, Findings& out);
// A module for the GIL, under a tag that free-threaded Python installs too.
void check_free_threading(const PlatformContext& context, Findings& out);

}  // namespace wheelaudit::rules
