// Which of the libraries that a file links was meant to define a symbol that is undefined.
#pragma once

#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"

namespace wheelaudit::systems {

// Only a library of the inputs counts. Null if nothing points to one.
const File* likely_home_of(const LinuxLoad& load, const MissingSymbol& missing);

}  // namespace wheelaudit::systems
