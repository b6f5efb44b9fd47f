// The checks that all TagSystems share. Each platform is on a TagPlatform, and its loads are PlainLoads.
#pragma once

#include "systems/common/loader.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::systems {

inline const TagPlatform& tag_platform_of(const rules::PlatformContext& context) {
  return dynamic_cast<const TagPlatform&>(context.platform);
}

// Calls `visit` with each of the input's files that has a slice for the platform, and with that slice.
template <class Facts, class Visit>
void for_each_slice(const rules::PlatformContext& context, const Visit& visit) {
  for (const File* file : context.tree.binaries)
    if (const Slice* slice = context.platform.slice_of(*file))
      visit(*file, static_cast<const Facts&>(*slice));
}

// Mach-O puts one more underscore before a mangled name.
inline std::string readable_symbol(const std::string& symbol) {
  return demangle(symbol.starts_with("__Z") ? symbol.substr(1) : symbol);
}

void check_cpus(const rules::PlatformContext& context, Findings& out);
void check_os_versions(const rules::PlatformContext& context, Findings& out);
// A search, or Python code, came to a file that is no binary.
void check_false_libraries(const rules::PlatformContext& context, Findings& out);
void check_bound_symbols(const rules::PlatformContext& context, Findings& out);
// Where the interpreter's library is not promised.
void check_absent_libpython(const rules::PlatformContext& context, Findings& out);

// Where it is. `suits` tells whether a Python has the library; it is unknown for one that is no Python's.
using SuitsPython = Answer (*)(std::string_view library, const python::PythonInstallation& python);
void check_python_library(const rules::PlatformContext& context, SuitsPython suits, Findings& out);

}  // namespace wheelaudit::systems
