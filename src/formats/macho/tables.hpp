// The readers of single parts of a Mach-O file, a source file each.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/formats/macho/facts.hpp"
#include "wheelaudit/formats/macho/layout.hpp"

namespace wheelaudit::formats {

// LIEF decodes the header and the load commands. Given a whole file, it copies every segment and makes an
// object of every symbol, so it gets only SliceLayout's excerpt, whose bounds have been checked.
// Throws Malformed.
void decode_load_commands(const SliceLayout& layout, MachOFacts& facts);

// These add to the imports of `facts`, whose libraries must be known. They throw Malformed or LimitExceeded.
void read_binding_opcodes(Bytes opcodes, MachOFacts& facts);
void read_chained_imports(Bytes table, MachOFacts& facts);

// The offset counts from the slice's header. Throws Malformed.
bool has_unwind_encoding(const ByteView& table, std::uint64_t offset);

}  // namespace wheelaudit::formats
