// The readers of single parts of an ELF file, a source file each.
#pragma once

#include "formats/elf/dynamic.hpp"
#include "wheelaudit/formats/elf/code_links.hpp"
#include "wheelaudit/formats/elf/image.hpp"
#include "wheelaudit/model/code_facts.hpp"

namespace wheelaudit::formats {

// Takes the x86-64 level and the kernel from the PT_NOTE segments. Like the loader, it passes over a garbled
// one. Throws LimitExceeded.
void read_notes(ElfImage& image, ElfFacts& facts);

// Follows the links within bounds, and copies the records and their names for LIEF. Throws Malformed or
// LimitExceeded.
VersionTables copy_version_tables(ElfImage& image, const DynamicSection& dynamic, DynamicNames& names);

// Fills in the imports and exports of `facts`. Exports stay as the raw tables and are looked up by hash:
// a large library has hundreds of thousands, and few are ever asked for.
void read_symbols(ElfImage& image, const DynamicSection& dynamic, Buffer strings, VersionIndex versions,
                  ElfFacts& facts, CodeLinks& links);

// Lists the initialisers, and gives the first address of each source that does not point at code. Throws
// Malformed.
std::vector<StrayCall> read_start_code(ElfImage& image, const DynamicSection& dynamic,
                                       std::vector<std::uint64_t>& initialisers);

// Gives each place the function that it lies in, where a symbol says. A full table that is damaged, or larger
// than `largest_table`, is passed over.
void name_elf_functions(ElfImage& image, const CodeLinks& links, const std::vector<CodePlace*>& places,
                        std::uint64_t largest_table);

}  // namespace wheelaudit::formats
