// The code of a Mach-O slice. Code calls an import through a pointer, mostly by way of a stub. A section of
// such pointers has a run of the indirect symbol table, with the symbol for each. LC_FUNCTION_STARTS lists
// every function, by its distance from the one before (Apple's mach-o/loader.h and mach-o/nlist.h).
#pragma once

#include "wheelaudit/formats/cpu/scanner.hpp"
#include "wheelaudit/formats/macho/facts.hpp"
#include "wheelaudit/formats/macho/slice_stream.hpp"

namespace wheelaudit::formats {

// Finds the slices of a file as it goes by, and scans the code of each.
class MachOCodeScanner {
 public:
  explicit MachOCodeScanner(std::uint64_t file_size) : file_size_(file_size) {}

  // The chunks come in order.
  void feed(Bytes chunk);
  // `facts` are those of the slice. Throws Malformed or LimitExceeded.
  CodeFacts finish(Source& file, const FileRange& slice, const MachOFacts& facts);

 private:
  struct SliceScan {
    SliceStream stream;
    InstructionSet set;
    std::optional<CodeScanner> scanner;
  };

  std::uint64_t file_size_;
  bool has_started_ = false;
  std::vector<SliceScan> slices_;
};

}  // namespace wheelaudit::formats
