#include "wheelaudit/analysis/imports/entry_points.hpp"

#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/evidence.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::analysis {

NativeEntryPoints find_entry_points(const Tree& tree, const Platform& platform) {
  std::vector<std::pair<const File*, const Slice*>> files;
  std::unordered_set<std::string_view> needed;
  for (const File* file : tree.binaries) {
    const Slice* code = platform.slice_of(*file);
    if (code == nullptr) continue;
    files.emplace_back(file, code);
    for (const std::string& name : code->needed)
      if (name != code->soname) needed.insert(base_name(name));
  }
  const auto is_needed = [&](const File* file, const Slice* code) {
    return needed.contains(file->name()) || needed.contains(code->soname);
  };

  NativeEntryPoints entry_points;
  for (const auto& [file, code] : files) {
    if (python::is_extension_module(*file) && (!is_needed(file, code) || !code->module_entry_points.empty()))
      entry_points.push_back({file, Role::extension});
    else if (code->is_program() && !is_needed(file, code))
      entry_points.push_back({file, Role::program});
  }
  for (const auto& [file, code] : files)
    if (!is_needed(file, code)) entry_points.push_back({file, Role::library, true});
  // What is left is a second copy, or part of a cycle.
  for (const auto& [file, code] : files) entry_points.push_back({file, Role::copy, true});
  return entry_points;
}

NativeEntryPoints find_used_entry_points(const Installation& installation, const Platform& platform) {
  const Tree& tree = installation.tree();
  NativeEntryPoints entry_points = find_entry_points(tree, platform);
  std::set<const Package*> with_modules;
  for (const NativeEntryPoint& entry : entry_points)
    if (entry.role == Role::extension) with_modules.insert(entry.file->package);
  const auto may_be_data = [&](const File& file) {
    return file.package != nullptr && file.package->is_pure() && !with_modules.contains(file.package);
  };
  python::Evidence evidence(installation.code(markers_for(tree, &platform)));
  std::erase_if(entry_points, [&](const NativeEntryPoint& entry) {
    return may_be_data(*entry.file) &&
           (entry.role == Role::program ? parent_of(entry.file->path) != tree.root + "/bin"
                                        : !evidence.opening_of(*entry.file));
  });
  for (NativeEntryPoint& entry : entry_points)
    if (entry.role == Role::copy && may_be_data(*entry.file)) entry.role = Role::library;
  return entry_points;
}

}  // namespace wheelaudit::analysis
