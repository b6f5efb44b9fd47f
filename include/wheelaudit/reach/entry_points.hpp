// Which files get loaded at all. No import is followed: each file that could be imported or run counts.
#pragma once

#include "wheelaudit/loader/entry_point.hpp"
#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

// Modules and programs come first, then the libraries that nothing needs, and then whatever is left.
NativeEntryPoints find_entry_points(const Tree& tree, const Platform& platform);

// True for the loads of two modules of which a package picks one.
bool are_alternatives(const Load& a, const Load& b);

}  // namespace wheelaudit
