// The names by which binaries refer to the interpreter.
#pragma once

#include <string_view>

namespace wheelaudit {

bool is_python_symbol(std::string_view name);
bool is_libpython(std::string_view name);

}  // namespace wheelaudit
