// Code that compares a number with a limit which was fixed as it was compiled. A build with another limit has
// the same strings, so only the comparison tells them apart.
#pragma once

#include "wheelaudit/formats/cpu/sample.hpp"

namespace wheelaudit::formats {

// import_array() calls entry 211 of NumPy's table for the version of its C API, and refuses one below
// NPY_FEATURE_VERSION. This gives that version if `code` starts with the call, and else 0.
std::uint32_t read_numpy_check(InstructionSet set, Bytes code);

// jemalloc complains and gives up if the page size is above the one that it was built for. This gives that
// size, or 0 if no comparison leads to the complaint.
std::uint64_t read_page_size_check(MappedCode& code, CodeRange range, std::uint64_t complaint);

}  // namespace wheelaudit::formats
