// A library that code opens with dlopen is sought as one that the calling file needs (dlopen(3)).
#pragma once

#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"
#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

std::vector<analysis::DlopenCandidate> resolve_openings(const analysis::Installation& installation,
                                                        const LinuxPlatform& platform,
                                                        const LinuxLoadGraph& graph);

}  // namespace wheelaudit::systems
