#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::analysis {

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 4> names{"extension", "program", "library", "copy"};
  return names.at(static_cast<size_t>(role));
}

const File& Load::opener_of(const LoadedObject& object) const {
  const LoadedObject* opener = &object;
  while (std::cmp_greater_equal(opener->parent, first_opened)) opener = &at(opener->parent);
  return *opener->file;
}

Strings Load::way_to(const LoadedObject& object) const {
  constexpr size_t longest = 32;
  Strings way;
  for (const LoadedObject* each = &object; each->file != &entry() && each->parent >= 0;
       each = &at(each->parent)) {
    way.push_back(way.size() < longest ? each->file->member : "...");
    if (way.size() > longest || std::cmp_less(each->parent, first_opened)) break;
  }
  std::ranges::reverse(way);
  return way;
}

const File& Load::blame(const LoadedObject& object) const {
  const LoadedObject* blamed = &object;
  while (blamed->file->origin != File::Origin::input && blamed->parent >= 0) blamed = &at(blamed->parent);
  return blamed->file->origin == File::Origin::input ? *blamed->file : entry();
}

std::vector<DisplacedLibrary> find_displaced_libraries(const Load& load, const Load& alone) {
  std::unordered_map<std::string_view, const File*> own;
  for (const LoadedObject& object : alone.added())
    for (const Dependency& dependency : object.dependencies)
      if (dependency.object >= 0) own.emplace(dependency.name, alone.at(dependency.object).file);
  std::vector<DisplacedLibrary> displaced;
  for (const LoadedObject& object : load.added()) {
    for (const Dependency& dependency : object.dependencies) {
      if (std::cmp_less(dependency.object, load.first_opened) ||
          std::cmp_greater_equal(dependency.object, load.first))
        continue;
      const LoadedObject& rival = load.at(dependency.object);
      const File* meant = value_or(own, dependency.name, rival.file);
      if (meant != rival.file && load.opener_of(rival).package != load.entry().package)
        displaced.push_back({dependency.name, meant, &rival});
    }
  }
  return displaced;
}

void for_each_own_binary(const LoadGraph& graph,
                         const std::function<void(const Load&, const LoadedObject&)>& visit) {
  std::unordered_set<const File*> seen;
  for (const bool imports : {true, false}) {
    for (const Load& load : graph.loads) {
      if ((load.role == Role::extension) != imports) continue;
      for (const LoadedObject& object : load.added())
        if (object.file->origin == File::Origin::input && object.file->is_native() &&
            seen.insert(object.file).second)
          visit(load, object);
    }
  }
}

}  // namespace wheelaudit::analysis
