// Each dynamic symbol has a name, a binding such as global or weak, a type, and the section that defines it.
// One that has no section is an import (System V gABI, chapter 4, "Symbol Table").
#pragma once

#include "formats/elf/dynamic.hpp"
#include "wheelaudit/formats/elf/code_links.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

// Fills in the imports and exports of `facts`. Exports stay as the raw tables and are looked up by hash:
// a large library has hundreds of thousands, and few are ever asked for.
void read_symbols(ElfImage& image, const DynamicSection& dynamic, Buffer strings, VersionIndex versions,
                  ElfFacts& facts, CodeLinks& links);

}  // namespace wheelaudit::formats
