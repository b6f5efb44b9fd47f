#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

const System& pyodide_system();

}  // namespace wheelaudit
