// What the name of a symbol tells, in any format.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline model {

// Whether it is named like those of a Python's C API.
constexpr bool is_python_symbol(std::string_view name) {
  if (name.starts_with('_')) name.remove_prefix(1);
  return name.starts_with("Py") || name.starts_with("PY_") || name.starts_with("HPy");
}

// Whether it is named like those of the C++ library and the compiler's own. Their templates, which any
// library may hold for its own types, are named so too.
inline bool is_of_cpp_runtime(std::string_view name) {
  if (!name.starts_with("_Z")) return name.starts_with("__") || name.starts_with("_Unwind_");
  name.remove_prefix(2);
  if (name.starts_with('n') || name.starts_with('d')) return true;  // new and delete
  // Past the marks of tables, thunks, nesting and qualifiers, to the first name. `S` stands for `std`.
  name.remove_prefix(std::min(name.starts_with("TS") ? 2 : size_t{0}, name.size()));
  name.remove_prefix(std::min(name.find_first_not_of("GTVINKROPhtvn_"), name.size()));
  const std::string_view word = name.substr(std::min(name.find_first_not_of("0123456789"), name.size()));
  return word.size() == name.size() || word.starts_with('_');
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

}  // namespace wheelaudit::inline model
