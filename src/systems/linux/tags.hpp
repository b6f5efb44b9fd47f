// A manylinux or musllinux tag promises every system whose libc is that release or a later one (PEPs 600 and
// 656).
#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit::systems {

// A tag of Linux, for a CPU that the policies know.
bool has_linux_policy(const PlatformTag& tag);

// The oldest tag of each libc and architecture is the strictest.
std::vector<PlatformTag> strictest_tags(const WheelName& name);

}  // namespace wheelaudit::systems
