#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

// macOS and iOS.
const System& apple_system();

}  // namespace wheelaudit
