// What a file's name tells CPython (Python/dynload_shlib.c and importdl.c).
#pragma once

#include "wheelaudit/base/answer.hpp"
#include "wheelaudit/model/tree.hpp"
#include "wheelaudit/python/installation.hpp"

namespace wheelaudit::python {

struct ModuleName {
  explicit ModuleName(std::string_view path);

  // True if the suffix names an ABI, so that the file can only be meant as an extension.
  bool is_tagged() const { return !abi.empty(); }
  bool is_entry_point(std::string_view symbol) const;

  bool has_module_suffix = false;  // .so or .pyd
  std::string name;                // the package's, for `__init__.so`
  std::string abi;                 // cpython-312-x86_64-linux-gnu, abi3, cp312-win_amd64
};

inline bool is_python_source(const File& file) { return file.path.ends_with(".py"); }
// Source or an extension module, by its suffix alone.
bool is_module_file(const File& file);
// A file that `import` would load.
bool is_extension_module(const File& file);

// The same by a wheel's member name alone, for any system.
bool is_named_as_extension(std::string_view member);
// `demo.util` for demo/util.py or demo/util/__init__.py. Empty if no import leads to the member.
std::string module_of_member(std::string_view member);

// Whether an environment's own CPython takes the module's suffix.
Answer environment_imports(const Tree& tree, const File& module);

// Whether a Python takes the module's suffix, as far as its version tells.
Answer imports_suffix(const PythonInstallation& python, const File& module);

// What tells builds of one module apart, other than their Python: `MPI.mpich` for MPI.mpich.abi3.so.
std::string_view build_name_of(const File& module);

// The ABI parts of the suffixes that an interpreter searches, as patterns. Empty if they are not known.
Strings importable_abis(const PythonTag& python, const PlatformTag& platform);

// In any case of letters, since Python on Windows lowers the suffixes of a folder's files.
bool has_pyd_suffix(std::string_view path);
// `demo/_ext` for demo/_ext.abi3.so.
std::string_view without_suffixes(std::string_view path);

}  // namespace wheelaudit::python
