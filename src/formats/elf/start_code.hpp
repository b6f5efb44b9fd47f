// The loader calls DT_INIT and the functions of DT_INIT_ARRAY as it loads a file, and their FINI twins at
// exit. A tool that moves code and leaves these addresses behind makes a file that links, loads, and crashes.
#pragma once

#include "formats/elf/dynamic.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

// Lists the initialisers, and gives the first address of each source that does not point at code. Throws
// Malformed.
std::vector<StrayCall> read_start_code(ElfImage& image, const DynamicSection& dynamic,
                                       std::vector<std::uint64_t>& initialisers);

}  // namespace wheelaudit::formats
