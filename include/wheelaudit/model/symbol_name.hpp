// What the name of a symbol tells, in any format.
#pragma once

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

// Whether it is named like those of a Python's C API.
constexpr bool is_python_symbol(std::string_view name) {
  if (name.starts_with('_')) name.remove_prefix(1);
  return name.starts_with("Py") || name.starts_with("PY_") || name.starts_with("HPy");
}

// The function that `import` calls. A `U` marks the name of a module that is not ASCII.
constexpr bool is_module_entry_point(std::string_view name) {
  return name.starts_with("PyInit_") || name.starts_with("PyInitU_") || name.starts_with("PyModExport_") ||
         name.starts_with("PyModExportU_");
}

// A binding library may import on a file's behalf, through a function of its own such as `Module::import`.
inline bool may_import_modules(std::string_view name) {
  return mentions(name, "PyImport_Import") || mentions(name, "import");
}

}  // namespace wheelaudit
