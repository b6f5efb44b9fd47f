// Reads the machine code of an ELF file for x86-64 or aarch64, at a small part of the cost of inflating it.
#pragma once

#include "wheelaudit/cpu/marks.hpp"
#include "wheelaudit/elf/code_sampler.hpp"

namespace wheelaudit {

class CodeScanner {
 public:
  explicit CodeScanner(std::uint64_t file_size) : file_size_(file_size) {}

  // The chunks come in order.
  void feed(Bytes chunk);
  // `facts` and `links` are what read_elf gave. Throws Malformed or LimitExceeded.
  CodeFacts finish(Source& source, const ElfFacts& facts, const CodeLinks& links);

 private:
  void prepare(const ElfImage& image, InstructionSet set);

  std::uint64_t file_size_;
  bool has_started_ = false;
  std::optional<MarkFinder> marks_;
  std::optional<CodeSampler> sampler_;
};

// Red Hat's builds of OpenSSL 1 check their own checksum as they load on a host in FIPS mode, and abort if it
// is wrong (crypto/o_init.c and crypto/fips/fips.c in their patch).
bool has_fips_self_test(Source& source, const ElfFacts& facts, std::string_view file_name);

}  // namespace wheelaudit
