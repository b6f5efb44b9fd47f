// What a binary's machine code shows: the ways in which it can load and then crash. See docs/crashes.md.
#pragma once

#include "wheelaudit/model/cpu.hpp"

namespace wheelaudit::inline model {

// One instruction, as a finding shows it.
struct CodePlace {
  std::uint64_t address = 0;
  std::uint64_t function_address = 0;
  std::string function;  // its symbol, if it has one
  std::string bytes;
};

// Code that needs an extension, and that no test of the CPU guards.
struct ExtensionUse {
  // Surest first.
  enum class Evidence : std::uint8_t {
    runs_at_start,     // there is no way through an initialiser or an entry point without it
    reached_at_start,  // one of those leads to it, by branches that are no tests of the CPU
    throughout,        // the file as a whole was compiled for it
    all_of_a_few,      // likewise, but by few functions, and nothing in the file tests the CPU
    untested,          // some functions use it, and nothing in the file tests the CPU
  };

  Extension extension;
  Evidence evidence;
  CodePlace place;
};

// NumPy's import_array(), as the file's copy of it was compiled.
struct NumpyUse {
  bool knows_numpy_2 = false;
  std::uint32_t api_version = 0;  // the oldest C API that it accepts; 0 if that could not be read
};

struct CodeFacts {
  // Whether it can end the process, on some machine.
  bool may_kill() const { return !extensions.empty() || allocator_page_size != 0 || aborts_in_fips_mode; }

  bool was_read = false;
  Extensions baseline;                   // that every machine of its system has
  std::vector<ExtensionUse> extensions;  // each at most once
  std::optional<CodePlace> flushes_to_zero;
  std::optional<NumpyUse> numpy;
  std::uint64_t allocator_page_size = 0;  // the largest that its jemalloc accepts; 0 if it has none
  bool aborts_in_fips_mode = false;       // unless a file beside it has its checksum
};

}  // namespace wheelaudit::inline model
