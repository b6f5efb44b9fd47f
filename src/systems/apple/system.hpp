#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

// macOS and iOS.
const System& apple_system();

}  // namespace wheelaudit::systems
