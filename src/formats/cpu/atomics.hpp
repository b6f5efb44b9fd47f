// ARMv8.1's atomics in start code. They hide behind ordinary branches, such as "is the string shared?", which
// leave a way round them on paper only. But a compiler that chooses them at run time puts the old form in the
// same function. So one that stands alone counts wherever start code leads to it, until that code may have
// asked about the CPU.
#pragma once

#include "wheelaudit/formats/cpu/mapped_code.hpp"

namespace wheelaudit::formats {

// The functions are in the order in which they run.
std::optional<CodePlace> find_lone_atomic(MappedCode& code, std::span<const std::uint64_t> functions);

}  // namespace wheelaudit::formats
