// What a loader is asked to load. `reach` makes the list, and no loader adds to it.
#pragma once

#include <functional>

#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

struct NativeEntryPoint {
  const File* file;
  Role role;  // a `copy` is a `library` after all, if nothing that was loaded went by its name
  bool unless_loaded = false;  // passed over if an earlier one has brought it in
};

using NativeEntryPoints = std::vector<NativeEntryPoint>;

// Calls `load` for each entry point that is due, in order, and lists what it returns in `graph`.
void load_each(const NativeEntryPoints& entry_points, LoadGraph& graph,
               const std::function<const Load&(const File&, Role)>& load);

}  // namespace wheelaudit
