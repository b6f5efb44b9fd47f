#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::analysis {

Loads load_each(const NativeEntryPoints& entry_points, Loader& loader) {
  Loads loads;
  std::unordered_set<const File*> loaded;
  std::unordered_set<std::string_view> names_needed;
  for (const auto& [file, role, unless_loaded] : entry_points) {
    if (unless_loaded && loaded.contains(file)) continue;
    const bool has_no_original = role == Role::copy && !names_needed.contains(file->native()->soname) &&
                                 !names_needed.contains(file->name());
    const Load& done = *loads.emplace_back(
        &loader.load(*file, has_no_original ? Role::library : role, {}, OwnFolder::searched));
    for (const LoadedObject& object : done.added()) {
      loaded.insert(object.file);
      for (const Dependency& dependency : object.dependencies) names_needed.insert(dependency.name);
    }
  }
  return loads;
}

}  // namespace wheelaudit::analysis
