
#include "wheelaudit/python/interpreter_names.hpp"

#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::python {

bool is_private_to_interpreter(std::string_view name, std::string_view module) {
  if (name.starts_with('_')) name.remove_prefix(1);
  return (name.starts_with("pypy_") && ModuleName(module).abi.starts_with("pypy")) ||
         (name.starts_with("GraalPy") && ModuleName(module).abi.starts_with("graalpy"));
}

bool is_libpython(std::string_view name) {
  return name.starts_with("libpython2") || name.starts_with("libpython3");
}

}  // namespace wheelaudit::python
