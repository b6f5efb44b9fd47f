#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

const System& windows_system();

}  // namespace wheelaudit
