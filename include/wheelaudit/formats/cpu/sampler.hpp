// Finds functions to sample, as a file goes by. Each format has a sorted table of where functions start, for
// unwinding or for debuggers, which even a stripped file keeps.
//
// Only the head of a large member stays in memory. So windows of its code are kept, evenly spaced, and its
// sample is the functions that start in one.
#pragma once

#include "wheelaudit/formats/cpu/file_code.hpp"

namespace wheelaudit::formats {

struct FunctionTable {
  // Adds the starts of the whole entries that `unread` begins with, and gives the number of bytes that those
  // take. It may keep state from one call to the next.
  using Decode = std::function<size_t(const ByteView& unread, std::vector<std::uint64_t>& starts)>;

  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Decode decode;
};

// What the first bytes of a file tell of its code. The segments lie inside the file.
struct CodeLayout {
  InstructionSet set;
  std::vector<CodeSegment> segments;
  FunctionTable functions;
  std::uint64_t first_offset = 0;  // of the first chunk that will be fed
};

class CodeSampler {
 public:
  explicit CodeSampler(const CodeLayout& layout);

  // The chunks come in order.
  void feed(Bytes chunk);
  // For a file that has no table. They are sorted.
  void add_starts(std::span<const std::uint64_t> starts);

  // In the order of their addresses.
  const std::vector<CodeRange>& functions() const { return functions_; }
  Excerpts take_excerpts() { return std::move(excerpts_); }
  // Whether all the code lies in the head.
  bool is_whole() const { return is_whole_; }

 private:
  void read_table(Bytes bytes);
  void add_start(std::uint64_t address);

  bool is_whole_;
  std::vector<CodeSegment> windows_;  // by address
  FunctionTable table_;
  std::vector<std::uint8_t> unread_;  // of the table
  std::uint64_t fed_;
  size_t window_ = 0;
  Excerpts excerpts_;
  std::vector<CodeRange> functions_;
};

}  // namespace wheelaudit::formats
