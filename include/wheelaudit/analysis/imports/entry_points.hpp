// Which files could be loaded for their own sake. reachability.hpp tells which of them Python does load.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::analysis {

// Modules and programs come first, then the libraries that nothing needs, and then whatever is left.
NativeEntryPoints find_entry_points(const Tree& tree, const Platform& platform);

// The binaries of a distribution that is tagged `any` are often data. Unless it has an extension module, this
// keeps only its commands and the libraries that its Python opens.
NativeEntryPoints find_used_entry_points(const Installation& installation, const Platform& platform);

}  // namespace wheelaudit::analysis
