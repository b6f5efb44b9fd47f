#include "wheelaudit/platform/platform.hpp"

namespace wheelaudit {

std::string_view name_of(Via via) {
  constexpr std::array<std::string_view, 9> names{"entry point", "already loaded",  "path in DT_NEEDED",
                                                  "RPATH",       "LD_LIBRARY_PATH", "RUNPATH",
                                                  "ld.so.cache", "system folder",   "only if loaded first"};
  return names.at(static_cast<size_t>(via));
}

void Platform::assume_python(const PythonInstallation& asked) {
  if (asked.version.empty()) return;
  if (python.version != asked.version || python.free_threaded != asked.free_threaded) python = asked;
  if (!asked.release.empty()) python.release = asked.release;
}

}  // namespace wheelaudit
