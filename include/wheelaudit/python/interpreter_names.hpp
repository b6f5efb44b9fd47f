// The names by which binaries refer to the interpreter.
#pragma once

#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::python {

// One that only PyPy or GraalPy has, in a module whose file name is for that Python.
bool is_private_to_interpreter(std::string_view name, std::string_view module);
bool is_libpython(std::string_view name);

}  // namespace wheelaudit::python
