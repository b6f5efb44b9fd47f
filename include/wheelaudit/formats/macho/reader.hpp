// Reads what dyld reads from a Mach-O file, and then its machine code. layout.hpp explains the format.
#pragma once

#include "wheelaudit/formats/macho/code.hpp"
#include "wheelaudit/formats/macho/signature.hpp"

namespace wheelaudit::formats {

class MachOReader {
 public:
  explicit MachOReader(std::uint64_t file_size) : page_hashes_(file_size), code_(file_size) {}

  // The chunks come in order. Without them, the code is not read.
  void feed(Bytes chunk) {
    page_hashes_.feed(chunk);
    code_.feed(chunk);
  }
  // Each is a MachOFacts. Throws Malformed or LimitExceeded.
  Slices finish(Source& file);

 private:
  EarlyPageHashes page_hashes_;
  MachOCodeScanner code_;
};

}  // namespace wheelaudit::formats
