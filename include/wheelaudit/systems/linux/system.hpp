// Linux with glibc or musl: the manylinux, musllinux and linux tags.
#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

const System& linux_system();

}  // namespace wheelaudit::systems
