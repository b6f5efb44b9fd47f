// Where the loader enters an ELF file's code, and the pointers through which that code calls out. They are
// needed only while the code is read, so ElfFacts does not keep them.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::formats {

struct DynamicSymbol {
  std::uint64_t address = 0;  // of a function that the file defines
  std::uint64_t size = 0;
  bool is_import = false;
};

class DynamicSymbols {
 public:
  virtual ~DynamicSymbols() = default;
  virtual std::uint64_t count() const = 0;
  virtual DynamicSymbol symbol(std::uint64_t index) const = 0;
  virtual std::string_view name(std::uint64_t index) const = 0;
};

struct CodeLinks {
  // A place that a relocation fills in with a symbol's address.
  struct Pointer {
    std::uint64_t place;
    std::uint64_t symbol;
  };

  std::vector<std::uint64_t> start_functions;  // initialisers, a program's entry point, and PyInit_*
  std::vector<Pointer> pointers;               // of the GOT, sorted
  const DynamicSymbols* symbols = nullptr;     // ElfFacts::exports owns them
};

}  // namespace wheelaudit::formats
