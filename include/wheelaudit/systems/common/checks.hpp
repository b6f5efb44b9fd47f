// The checks that all TagSystems share. Each trial is on a TagPlatform, and its loads are PlainLoads.
#pragma once

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/common/loader.hpp"

namespace wheelaudit {

inline const TagPlatform& tag_platform_of(const Trial& trial) {
  return dynamic_cast<const TagPlatform&>(trial.platform);
}

// Calls `visit` with each of the input's files that has a slice for the platform, and with that slice.
template <class Facts, class Visit>
void for_each_slice(const Trial& trial, const Visit& visit) {
  for (const File* file : trial.tree.binaries)
    if (const Slice* slice = trial.platform.slice_of(*file)) visit(*file, static_cast<const Facts&>(*slice));
}

// Mach-O puts one more underscore before a mangled name.
inline std::string readable_symbol(const std::string& symbol) {
  return demangle(symbol.starts_with("__Z") ? symbol.substr(1) : symbol);
}

void check_cpus(const Trial& trial, Findings& out);
void check_os_versions(const Trial& trial, Findings& out);
// A search, or Python code, came to a file that is no binary.
void check_false_libraries(const Trial& trial, Findings& out);
void check_bound_symbols(const Trial& trial, Findings& out);
// Where the interpreter's library is not promised.
void check_absent_libpython(const Trial& trial, Findings& out);

// Where it is. `suits` tells whether a Python has the library; it is unknown for one that is no Python's.
using SuitsPython = Answer (*)(std::string_view library, const PythonInstallation& python);
void check_python_library(const Trial& trial, SuitsPython suits, Findings& out);

}  // namespace wheelaudit
