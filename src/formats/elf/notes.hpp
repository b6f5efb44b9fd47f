// A note is two sizes, a type, its owner's name and its content, each padded (System V gABI, chapter 5, "Note
// Section"). The loader reads two of GNU's: the ABI note, with the oldest kernel, and the property note, with
// the x86-64 level (the x86-64 psABI, "Program Property").
#pragma once

#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

// Takes the x86-64 level and the kernel from the PT_NOTE segments. Like the loader, it passes over a garbled
// one. Throws LimitExceeded.
void read_notes(ElfImage& image, ElfFacts& facts);

}  // namespace wheelaudit::formats
