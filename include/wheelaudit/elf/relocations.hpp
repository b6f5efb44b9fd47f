#pragma once

#include "wheelaudit/elf/dynamic.hpp"
#include "wheelaudit/elf/image.hpp"

namespace wheelaudit {

// How the relocations use each symbol, by its index. Index 0 stands for the file's own data.
struct SymbolUse {
  bool relocated : 1 = false;
  bool immediate : 1 = false;
  bool static_tls : 1 = false;
};

// Streams the relocation tables, which can be tens of megabytes, and notes unusual types in `facts`.
std::vector<SymbolUse> read_relocations(ElfImage& image, const DynamicSection& dynamic, ElfFacts& facts);

}  // namespace wheelaudit
