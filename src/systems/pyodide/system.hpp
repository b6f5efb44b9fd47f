#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

const System& pyodide_system();

}  // namespace wheelaudit::systems
