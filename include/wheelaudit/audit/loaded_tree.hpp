#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

// A system's loader on one platform, and what Python makes of its answers.
struct LoadedTree {
  std::unique_ptr<Loader> loader;
  std::unique_ptr<const Reachability> reach;
};

// The surroundings and the platform must outlive it.
inline LoadedTree load_tree(const System& system, const Surroundings& surroundings, const Platform& platform,
                            const NativeEntryPoints& entry_points, const Needs& needs,
                            const Strings& exclude) {
  LoadedTree loaded{system.loader(surroundings, platform)};
  loaded.reach = std::make_unique<Reachability>(
      surroundings, platform, *loaded.loader, entry_points,
      SupplyTerms{platform.kind, needs.habits, exclude, markers_for(surroundings.tree(), &platform)});
  return loaded;
}

}  // namespace wheelaudit
