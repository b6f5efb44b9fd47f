// A Mach-O file lists its imports in one of two ways. The older is a program of opcodes, which set a library
// and a name and then bind them (dyld_info_command in Apple's mach-o/loader.h). The newer is a plain table
// beside the chained fixups (mach-o/fixup-chains.h). Either names a library by its place among the commands.
#pragma once

#include "wheelaudit/formats/macho/facts.hpp"

namespace wheelaudit::formats {

// These add to the imports of `facts`, whose libraries must be known. They throw Malformed or LimitExceeded.
void read_binding_opcodes(Bytes opcodes, MachOFacts& facts);
void read_chained_imports(Bytes table, MachOFacts& facts);

}  // namespace wheelaudit::formats
