#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::analysis {

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 4> names{"extension", "program", "library", "copy"};
  return names.at(static_cast<size_t>(role));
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
