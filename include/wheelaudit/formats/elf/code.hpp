// The code of an ELF file. Code calls an import through a pointer in the global offset table, mostly by way
// of a stub in the procedure linkage table (System V gABI, chapter 5, "Dynamic Linking"). PT_GNU_EH_FRAME
// leads to a table with the start of every function that can be unwound (Linux Standard Base,
// ".eh_frame_hdr").
#pragma once

#include "wheelaudit/formats/cpu/scanner.hpp"
#include "wheelaudit/formats/elf/code_links.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

// `image` has read its program headers. Segments that lie outside the file are left out.
std::vector<CodeSegment> code_segments_of(const ElfImage& image, std::uint64_t file_size);

class ElfCodeScanner {
 public:
  explicit ElfCodeScanner(std::uint64_t file_size) : file_size_(file_size) {}

  // The chunks come in order.
  void feed(Bytes chunk);
  // `facts` and `links` are what read_elf gave. Throws Malformed or LimitExceeded.
  CodeFacts finish(Source& source, const ElfFacts& facts, const CodeLinks& links);

 private:
  void prepare(const ElfImage& image, InstructionSet set);

  std::uint64_t file_size_;
  bool has_started_ = false;
  std::optional<CodeScanner> scanner_;
};

// Red Hat's builds of OpenSSL 1 check their own checksum as they load on a host in FIPS mode, and abort if it
// is wrong (crypto/o_init.c and crypto/fips/fips.c in their patch).
bool has_fips_self_test(Source& source, const ElfFacts& facts, std::string_view file_name);

}  // namespace wheelaudit::formats
