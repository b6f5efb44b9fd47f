
#include "wheelaudit/python/interpreter_names.hpp"

namespace wheelaudit {

bool is_python_symbol(std::string_view name) {
  if (name.starts_with('_')) name.remove_prefix(1);
  return name.starts_with("Py") || name.starts_with("PY_") || name.starts_with("HPy");
}

bool is_libpython(std::string_view name) {
  return name.starts_with("libpython2") || name.starts_with("libpython3");
}

}  // namespace wheelaudit
