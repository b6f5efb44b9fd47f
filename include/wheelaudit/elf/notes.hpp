#pragma once

#include "wheelaudit/elf/image.hpp"

namespace wheelaudit {

// Takes the x86-64 level and the kernel version from a PT_NOTE. Like the loader, it passes over a garbled
// one.
void read_notes(ElfImage& image, const ProgramHeader& segment, ElfFacts& facts);

}  // namespace wheelaudit
