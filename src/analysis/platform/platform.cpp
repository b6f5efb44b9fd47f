#include "wheelaudit/analysis/platform/platform.hpp"

#include "wheelaudit/python/standard_modules.hpp"

namespace wheelaudit::analysis {

std::string_view name_of(Via via) {
  constexpr std::array<std::string_view, 15> names{"entry point",
                                                   "already loaded",
                                                   "path in DT_NEEDED",
                                                   "RPATH",
                                                   "LD_LIBRARY_PATH",
                                                   "RUNPATH",
                                                   "ld.so.cache",
                                                   "system folder",
                                                   "only if loaded first",
                                                   "path in the load command",
                                                   "LC_RPATH",
                                                   "fallback folder",
                                                   "the module's own folder",
                                                   "os.add_dll_directory",
                                                   "the wheel's .libs folder"};
  return names.at(static_cast<size_t>(via));
}

void Platform::assume_python(const python::PythonInstallation& asked) {
  if (asked.version.empty()) return;
  if (python.version != asked.version || python.free_threaded != asked.free_threaded) python = asked;
  python.is_asked_for = true;
  if (!asked.release.empty()) python.release = asked.release;
}

packaging::MarkerValues markers_for(const Tree& tree, const Platform* platform) {
  // A stack of pure wheels, with no target, is for any system.
  const bool is_for_any = tree.is_stack() && !tree.markers.contains("sys_platform");
  packaging::MarkerValues values = tree.markers;
  if (platform != nullptr && !is_for_any) values.merge(platform->markers());
  if (tree.wheel() != nullptr) values.merge(packaging::markers_of(tree.wheel()->name));
  // A bare site-packages does not tell its Python.
  const bool is_platforms = platform != nullptr && (tree.wheel() != nullptr ||
                                                    (tree.python.empty() && platform->python.is_asked_for));
  if (const Version& python = is_platforms ? platform->python.version : tree.python; !python.empty())
    values.emplace("python_version", python.text());
  if (platform != nullptr && !tree.is_on_disk() &&
      platform->python.version.text() == value_or(values, "python_version", ""))
    values.emplace(python::library_differences, platform->python.library_differences);
  if (tree.is_complete() && !tree.python.empty())
    values.merge(packaging::markers_of(
        WheelName{.pythons = {mentions(tree.site_packages, "/lib/pypy") ? "pp3" : "cp3"}, .abis = {"none"}}));
  return values;
}

}  // namespace wheelaudit::analysis
