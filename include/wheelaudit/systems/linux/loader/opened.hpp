// A library that code opens with dlopen is sought as one that the calling file needs (dlopen(3)).
#pragma once

#include "wheelaudit/loader/opening.hpp"
#include "wheelaudit/loader/surroundings.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit {

std::vector<Opening> resolve_openings(const Surroundings& surroundings, const LinuxPlatform& platform,
                                      const LinuxLoadGraph& graph);

}  // namespace wheelaudit
