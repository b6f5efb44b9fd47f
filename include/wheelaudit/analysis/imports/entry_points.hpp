// Which files could be loaded for their own sake. reachability.hpp tells which of them Python does load.
#pragma once

#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::analysis {

// Modules and programs come first, then the libraries that nothing needs, and then whatever is left.
NativeEntryPoints find_entry_points(const Tree& tree, const Platform& platform);

// For a wheel that is tagged `any`, whose binaries are often data. Without an extension module, only its
// commands and the libraries that its Python opens count.
NativeEntryPoints find_used_entry_points(const Tree& tree, const Platform& platform);

}  // namespace wheelaudit::analysis
