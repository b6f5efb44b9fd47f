// What is lost if a binary kills the process. No `try` helps then, but a condition may keep it from loading.
#include "wheelaudit/analysis/imports/reachability.hpp"

namespace wheelaudit::analysis {

Reachability::Exposure Reachability::exposure_of(const Load& load) const {
  const File& entry = load.entry();
  if (load.role == Role::program || tree_.kind == InputKind::elf)
    return {breakage_of_entry(entry, load.role)};
  bool is_asked_for = false;
  Requests watched;
  const auto gather = [&] {
    Exposure exposure;
    std::optional<Breakage> breakage;
    for (const Requests::Asked* asked : watched.involving(entry)) {
      if (asked->file != &entry) continue;
      for (const std::optional<Breakage>& each : {asked->if_fatal, asked->breakage})
        if (each) merge_into(breakage, *each);
      exposure.is_unconditional = exposure.is_unconditional || asked->if_fatal;
      append(exposure.choosers, asked->choosers);
    }
    exposure.breakage = breakage.value_or(breakage_without_python(load));
    is_asked_for = breakage.has_value();
    return exposure;
  };
  walk_tops();
  follow_extensions_of(entry.package);
  walk_tops_again(watched, {{&entry}});
  if (Exposure exposure = gather(); exposure.is_unconditional) return exposure;
  walk_others_again(watched, {{&entry}}, entry.package);
  Exposure exposure = gather();
  if (!is_asked_for && load.role != Role::extension) exposure.breakage = breakage_of_entry(entry, load.role);
  return exposure;
}

Breakage Reachability::breakage_without_python(const Load& load) const {
  if (load.role == Role::program) return breakage_of_entry(load.entry(), load.role);
  return load.role == Role::extension ? breakage_of_importing(load.entry())
                                      : Breakage{Reach::module, Impact::use};
}

}  // namespace wheelaudit::analysis
