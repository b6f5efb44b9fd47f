#include "systems/linux/loader/process_libraries.hpp"

#include "wheelaudit/model/library_name.hpp"

namespace wheelaudit::systems {

std::vector<const File*> ProcessLibrary::brought() const {
  std::vector<const analysis::LoadedObject*> found{object};
  for (size_t next = 0; next < found.size(); ++next)
    for (const analysis::Dependency& dependency : found[next]->dependencies)
      if (dependency.object >= 0) add_unique(found, &load->at(dependency.object));
  return transformed(found, &analysis::LoadedObject::file);
}

Rivals find_rivals(const analysis::LoadGraph& graph) {
  Rivals by_name;
  std::set<std::tuple<const Package*, const File*, std::string_view>> seen;
  // An entry point is opened by its path, so its SONAME matters only if some binary asks for that name.
  std::unordered_set<std::string_view> in_demand;
  for (const analysis::Load& load : graph.loads) {
    const Package* owner = load.entry().package;
    if (owner == nullptr || load.role == analysis::Role::program || load.role == analysis::Role::copy ||
        load.is_refused)
      continue;
    const auto add = [&](const analysis::LoadedObject& object, std::string_view name) {
      if (&object >= load.opened().data() && is_library_or_promise(*object.file) && !name.empty() &&
          !has_repair_hash(name) && seen.emplace(owner, object.file, name).second)
        by_name[name].push_back({&load, &object});
    };
    for (const analysis::LoadedObject& object : load.added()) {
      if (formats::is_native_elf(*object.file)) add(object, formats::elf_of(*object.file)->soname);
      for (const analysis::Dependency& dependency : object.dependencies) {
        in_demand.insert(dependency.name);
        if (dependency.object >= 0) add(load.at(dependency.object), dependency.name);
      }
    }
  }
  std::erase_if(by_name, [&](const auto& named) {
    const ProcessLibrary& first = named.second[0];
    const auto has_other_owner = [&](const ProcessLibrary& each) { return each.owner() != first.owner(); };
    const auto is_other_library = [&](const ProcessLibrary& each) {
      return !analysis::is_same_library(each.file(), first.file()) &&
             (each.file().is_from_inputs() || first.file().is_from_inputs());
    };
    return !in_demand.contains(named.first) || std::ranges::none_of(named.second, has_other_owner) ||
           std::ranges::none_of(named.second, is_other_library);
  });
  for (const auto& [name, libraries] : by_name)
    if (libraries.size() > limits::rivals)
      throw LimitExceeded(fmt::format(
          "distributions load {} libraries that are named {} and are not all the same; the limit is {}",
          libraries.size(), name, limits::rivals));
  return by_name;
}

}  // namespace wheelaudit::systems
