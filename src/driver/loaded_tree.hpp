#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::driver {

// A system's loader on one platform, and what Python makes of its answers.
struct LoadedTree {
  std::unique_ptr<analysis::Loader> loader;
  std::unique_ptr<const analysis::Reachability> reach;
};

// The installation and the platform must outlive it.
inline LoadedTree load_tree(const systems::System& system, const analysis::Installation& installation,
                            const analysis::Platform& platform,
                            const analysis::NativeEntryPoints& entry_points, const rules::Needs& needs,
                            const Strings& exclude) {
  LoadedTree loaded{system.loader(installation, platform)};
  loaded.reach = std::make_unique<analysis::Reachability>(
      installation, platform, *loaded.loader, entry_points,
      analysis::ProviderTerms{platform.kind, needs.conventions, exclude,
                              analysis::markers_for(installation.tree(), &platform)});
  return loaded;
}

}  // namespace wheelaudit::driver
