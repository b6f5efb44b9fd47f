// The code of an ELF file. Code calls an import through a pointer in the global offset table, mostly by way
// of a stub in the procedure linkage table (System V gABI, chapter 5, "Dynamic Linking").
#pragma once

#include <map>

#include "wheelaudit/cpu/references.hpp"
#include "wheelaudit/cpu/sample.hpp"
#include "wheelaudit/elf/code_links.hpp"
#include "wheelaudit/elf/image.hpp"

namespace wheelaudit {

// Pieces of a file by their offsets. No two start at one place.
using Excerpts = std::map<std::uint64_t, std::vector<std::uint8_t>>;

class ElfCode final : public MappedCode {
 public:
  // `image` has read its program headers.
  ElfCode(InstructionSet instruction_set, ElfImage& image, const CodeLinks& links, Excerpts excerpts = {})
      : MappedCode(instruction_set), image_(image), links_(links), held_(std::move(excerpts)) {}

  Bytes at(std::uint64_t address) override;
  Callee through(std::uint64_t pointer) override;

  // Past the head of a member each read inflates it again, so only this many more are made.
  void allow_far_reads(std::uint64_t count) { far_reads_left_ = count; }

 private:
  Bytes mapped_at(std::uint64_t address, std::uint32_t flags);

  ElfImage& image_;
  const CodeLinks& links_;
  Excerpts held_;
  std::uint64_t far_reads_left_ = 0;
};

// The addresses of the segments that may be run.
std::vector<CodeRange> executable_ranges(const ElfImage& image);

// Reads a range from start to end, a piece at a time. It stops at `most` references to each target.
std::vector<Reference> sweep_for_references(InstructionSet set, ElfImage& image, CodeRange range,
                                            std::span<const std::uint64_t> targets, size_t most);

}  // namespace wheelaudit
