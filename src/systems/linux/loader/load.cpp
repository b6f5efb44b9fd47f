#include "wheelaudit/systems/linux/loader/load.hpp"

namespace wheelaudit {

std::optional<bool> LinuxLoad::work_out_success() const {
  bool certain = true;
  for (const MissingLibrary& library : missing_libraries) {
    if (!library.uncertain) return false;
    certain = false;
  }
  for (const MissingSymbol& symbol : missing_symbols) {
    if (!symbol.lazy && !symbol.doubtful) return false;
    certain = certain && symbol.lazy;
  }
  for (const LoadedObject& object : added()) {
    for (const Refusal& refusal : refusals_of(object)) {
      if (refusal.certain) return false;
      certain = false;
    }
  }
  if (!missing_versions.empty() || interpreter_found == Answer::no) return false;
  return certain && interpreter_found == Answer::yes ? std::optional(true) : std::nullopt;
}

void for_each_loaded(const LinuxLoadGraph& graph,
                     const std::function<void(const LinuxLoad&, const LoadedObject&)>& visit) {
  std::unordered_set<const File*> seen;
  for (const bool imports : {true, false}) {
    for (const LinuxLoad& load : graph.linux_loads) {
      if ((load.role == Role::extension) != imports) continue;
      for (const LoadedObject& object : load.added())
        if (object.file->origin == File::Origin::input && is_native_elf(*object.file) &&
            seen.insert(object.file).second)
          visit(load, object);
    }
  }
}

}  // namespace wheelaudit
