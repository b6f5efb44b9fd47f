// A relocation is a place that the loader fills in: its address, and one word for its type and its symbol.
// The loader looks up only the symbols that relocations name. Those of calls can wait for the first call, and
// all others are bound at once (System V gABI, chapter 4, "Relocation"; each CPU's supplement has the types).
#pragma once

#include "formats/elf/dynamic.hpp"
#include "wheelaudit/formats/elf/code_links.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

// How the relocations use each symbol, by its index. Index 0 stands for the file's own data.
struct SymbolUse {
  bool relocated : 1 = false;
  bool immediate : 1 = false;
  bool static_tls : 1 = false;
  bool tls_descriptor : 1 = false;
};

// Streams the relocation tables, which can be tens of megabytes, and notes unusual types in `facts`.
// `pointers` gets those of the global offset table and of the list of initialisers.
std::vector<SymbolUse> read_relocations(ElfImage& image, const DynamicSection& dynamic, ElfFacts& facts,
                                        std::vector<CodeLinks::Pointer>& pointers);

}  // namespace wheelaudit::formats
