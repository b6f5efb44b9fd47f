// The names by which binaries refer to the interpreter.
#pragma once

namespace wheelaudit {

bool is_python_symbol(std::string_view name);
bool is_libpython(std::string_view name);

}  // namespace wheelaudit
