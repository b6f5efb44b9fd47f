// LIEF decodes the header and the load commands. Given a whole file, it copies every segment and makes an
// object of every symbol, so it gets only SliceLayout's excerpt, whose bounds have been checked.
#pragma once

#include "wheelaudit/formats/macho/facts.hpp"
#include "wheelaudit/formats/macho/layout.hpp"

namespace wheelaudit::formats {

// Throws Malformed.
void decode_load_commands(const SliceLayout& layout, MachOFacts& facts);

}  // namespace wheelaudit::formats
