// The full symbol table names every function, unless the file was stripped. The dynamic one names those that
// are exported (System V gABI, chapter 4, "Symbol Table").
#pragma once

#include "wheelaudit/formats/elf/code_links.hpp"
#include "wheelaudit/formats/elf/image.hpp"
#include "wheelaudit/model/code_facts.hpp"

namespace wheelaudit::formats {

// Gives each place the function that it lies in, where a symbol says. A full table that is damaged, or larger
// than `largest_table`, is passed over.
void name_elf_functions(ElfImage& image, const CodeLinks& links, const std::vector<CodePlace*>& places,
                        std::uint64_t largest_table);

}  // namespace wheelaudit::formats
