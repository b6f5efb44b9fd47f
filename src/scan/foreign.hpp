// Recognises the formats other than ELF, and reads their CPUs. That is all that matters of such a file where
// no loader takes it, as of a Windows launcher in a Linux wheel.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit::scan {

// The CPUs of a Mach-O or PE file, from its first bytes. Empty for anything else.
std::optional<Binary> read_foreign_binary(Bytes head);

std::optional<Binary> read_web_assembly(Bytes head);

}  // namespace wheelaudit::scan
