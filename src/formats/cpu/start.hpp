// What runs for certain as a binary starts: its initialisers, a module's entry point, a program's `main`.
//
// A test of the CPU need not be recognised. It is a branch like any other, and leaves a way round the code
// that it guards. So the search is for any way from the function's start to its return that needs no
// extension. If there is none, every CPU without that extension dies there. Calls are followed within the
// file. What cannot be followed is taken to return.
#pragma once

#include "wheelaudit/formats/cpu/mapped_code.hpp"

namespace wheelaudit::formats {

// Adds to the extensions of `facts`, and notes if the functions, in turn, leave flush-to-zero turned on.
// A program's `entry_point` hands `main` to the first function that it calls.
void follow_start_code(MappedCode& code, std::span<const std::uint64_t> functions, std::uint64_t entry_point,
                       CodeFacts& facts);

}  // namespace wheelaudit::formats
