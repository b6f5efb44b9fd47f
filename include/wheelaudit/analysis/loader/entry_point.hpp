// What a loader is asked to load. `reach` makes the list, and no loader adds to it.
#pragma once

#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::analysis {

struct NativeEntryPoint {
  const File* file;
  Role role;  // a `copy` is a `library` after all, if nothing that was loaded went by its name
  bool unless_loaded = false;  // passed over if an earlier one has brought it in
};

using NativeEntryPoints = std::vector<NativeEntryPoint>;

// Loads each entry point that is due by itself, in order.
Loads load_each(const NativeEntryPoints& entry_points, Loader& loader);

}  // namespace wheelaudit::analysis
