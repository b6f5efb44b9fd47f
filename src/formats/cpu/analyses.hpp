// The analyses of mapped code that scanner.cpp runs, a source file each.
#pragma once

#include "wheelaudit/formats/cpu/mapped_code.hpp"
#include "wheelaudit/formats/cpu/sample.hpp"

namespace wheelaudit::formats {

// Adds to the extensions of `facts`, and notes if the functions, in turn, leave flush-to-zero turned on.
// A program's `entry_point` hands `main` to the first function that it calls.
void follow_start_code(MappedCode& code, std::span<const std::uint64_t> functions, std::uint64_t entry_point,
                       CodeFacts& facts);

// The functions are in the order in which they run.
std::optional<CodePlace> find_lone_atomic(MappedCode& code, std::span<const std::uint64_t> functions);

// import_array() calls entry 211 of NumPy's table for the version of its C API, and refuses one below
// NPY_FEATURE_VERSION. This gives that version if `code` starts with the call, and else 0.
std::uint32_t read_numpy_check(InstructionSet set, Bytes code);

// jemalloc complains and gives up if the page size is above the one that it was built for. This gives that
// size, or 0 if no comparison leads to the complaint.
std::uint64_t read_page_size_check(MappedCode& code, CodeRange range, std::uint64_t complaint);

}  // namespace wheelaudit::formats
