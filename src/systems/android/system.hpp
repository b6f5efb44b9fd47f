#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

const System& android_system();

}  // namespace wheelaudit::systems
