#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

const System& android_system();

}  // namespace wheelaudit
