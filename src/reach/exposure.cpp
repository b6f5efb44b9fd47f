// What is lost if a binary kills the process. No `try` helps then, but a condition may keep it from loading.
#include "wheelaudit/reach/reachability.hpp"

namespace wheelaudit {

Reachability::Exposure Reachability::exposure_of(const Load& load) const {
  const File& entry = load.entry();
  if (load.role == Role::program || tree_.kind == InputKind::elf) return {stake_of_entry(entry, load.role)};
  bool is_asked_for = false;
  const auto gather = [&] {
    Exposure exposure;
    std::optional<Stake> stake;
    for (const Requests::Asked* asked : requests_.involving(entry)) {
      if (asked->file != &entry) continue;
      for (const std::optional<Stake>& each : {asked->if_fatal, asked->stake})
        if (each) merge_into(stake, *each);
      exposure.is_unconditional = exposure.is_unconditional || asked->if_fatal;
      append(exposure.choosers, asked->choosers);
    }
    exposure.stake = stake.value_or(stake_without_python(load));
    is_asked_for = stake.has_value();
    return exposure;
  };
  walk_tops();
  if (Exposure exposure = gather(); exposure.is_unconditional) return exposure;
  walk_others();
  Exposure exposure = gather();
  if (!is_asked_for && load.role != Role::extension) exposure.stake = stake_of_entry(entry, load.role);
  return exposure;
}

Stake Reachability::stake_without_python(const Load& load) const {
  if (load.role == Role::program) return stake_of_entry(load.entry(), load.role);
  return load.role == Role::extension ? stake_of_importing(load.entry()) : Stake{Reach::module, Impact::use};
}

}  // namespace wheelaudit
