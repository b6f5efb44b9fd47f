#pragma once

#include <vector>

#include "wheelaudit/elf/image.hpp"

namespace wheelaudit {

// Builds a small ELF file that holds only the original's library names, search paths and version tables.
// LIEF trusts its input and copies all of it, so it is given this: every offset and count in it has been
// checked, and it takes a few kilobytes whatever the original's size.
std::vector<std::uint8_t> reduce_image(ElfImage& image, const DynamicSection& dynamic,
                                       const ByteView& strings);

}  // namespace wheelaudit
