// Static TLS within one load. analysis/loader/static_tls.hpp explains the reserve.
#pragma once

#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

constexpr std::uint64_t static_tls_alignment = 64;

// Notes each object's claim, and refuses one whose initial-exec data finds no room.
void place_static_tls(LinuxLoad& load, const LoaderTraits& traits);

}  // namespace wheelaudit::systems
