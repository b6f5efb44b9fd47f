// The code of a PE file. Code calls an import through its slot in the import address table. On 64-bit CPUs,
// the exception table lists each function that touches the stack (Microsoft's "PE Format", "The .pdata
// Section").
#pragma once

#include "wheelaudit/formats/cpu/scanner.hpp"
#include "wheelaudit/formats/pe/facts.hpp"

namespace wheelaudit::formats {

class PeCodeScanner {
 public:
  explicit PeCodeScanner(std::uint64_t file_size) : file_size_(file_size) {}

  // The chunks come in order.
  void feed(Bytes chunk);
  // `facts` are what read_pe gave. Throws Malformed or LimitExceeded.
  CodeFacts finish(Source& source, const PeFacts& facts);

 private:
  std::uint64_t file_size_;
  bool has_started_ = false;
  std::optional<CodeScanner> scanner_;
};

}  // namespace wheelaudit::formats
