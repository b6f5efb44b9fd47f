// Reads what dyld reads from a Mach-O file. layout.hpp explains the format.
#pragma once

#include "wheelaudit/macho/signature.hpp"

namespace wheelaudit {

// Each is a MachOFacts. Throws Malformed or LimitExceeded.
Slices read_mach_o(Source& file, const EarlyPageHashes& early = EarlyPageHashes(0));

}  // namespace wheelaudit
