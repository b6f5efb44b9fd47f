// Finds functions to sample, as a file goes by. PT_GNU_EH_FRAME leads to a sorted table with the start of
// every function that can be unwound, which even a stripped file has (Linux Standard Base, ".eh_frame_hdr").
//
// Only the head of a large member stays in memory. So windows of its code are kept, evenly spaced, and its
// sample is the functions that start in one.
#pragma once

#include "wheelaudit/elf/code.hpp"

namespace wheelaudit {

class CodeSampler {
 public:
  // `image` has read its program headers.
  CodeSampler(const ElfImage& image, std::uint64_t file_size);

  // The chunks come in order.
  void feed(Bytes chunk);
  // In the order of their addresses. Without the table, they are those that the file exports.
  std::vector<CodeRange> functions(const CodeLinks& links);
  Excerpts take_excerpts() { return std::move(excerpts_); }
  // Whether all the code lies in the head.
  bool is_whole() const { return is_whole_; }

 private:
  struct Window {
    std::uint64_t offset, address, size;
  };

  void read_table(Bytes bytes);
  void add_start(std::uint64_t address);

  bool is_whole_;
  std::vector<Window> windows_;  // by address
  ProgramHeader table_{};
  std::vector<std::uint8_t> unread_;  // of the table
  bool has_table_header_ = false;
  std::uint64_t fed_ = 0;
  size_t window_ = 0;
  Excerpts excerpts_;
  std::vector<CodeRange> functions_;
};

}  // namespace wheelaudit
