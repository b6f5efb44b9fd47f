// A library that the model cannot read, because it is absent or only its name is known, excuses a symbol that
// was not found. But it excuses only what it could define: the GPU driver has no names of C++.
#pragma once

#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

bool may_supply(std::string_view library, const LinuxLoad& load, const formats::Import& import,
                const LoaderTraits& traits);

// Whether a library of that name is in the process.
bool has_library(const analysis::Load& load, std::string_view name);

}  // namespace wheelaudit::systems
