// The table of compact unwinding in `__unwind_info` (Apple's mach-o/compact_unwind_encoding.h). An index
// leads to pages, whose entries each give an encoding to the code from one offset up to the next. Compilers
// give each function one. Code that was written in assembly mostly has the encoding 0.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::formats {

// The offset counts from the slice's header. Throws Malformed.
bool has_unwind_encoding(const ByteView& table, std::uint64_t offset);

}  // namespace wheelaudit::formats
