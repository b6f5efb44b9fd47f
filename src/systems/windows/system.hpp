#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

const System& windows_system();

}  // namespace wheelaudit::systems
