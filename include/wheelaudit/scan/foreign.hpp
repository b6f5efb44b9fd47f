// Binaries of systems whose loaders are not modelled, of which only the CPUs are read. A Mach-O file has its
// CPU after its magic number, and a universal one starts with a big-endian list of its slices (Apple's
// mach-o/loader.h and mach-o/fat.h). A PE file starts as a DOS program, which points to the header that has
// the CPU (Microsoft's "PE Format").
#pragma once

#include <optional>

#include "wheelaudit/bytes/byte_view.hpp"
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit {

// The CPUs of a Mach-O or PE file, from its first bytes. Empty for anything else.
std::optional<Binary> read_foreign_binary(Bytes head);

std::optional<Binary> read_web_assembly(Bytes head);

}  // namespace wheelaudit
