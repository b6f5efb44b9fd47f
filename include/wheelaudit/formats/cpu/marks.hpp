// Strings and instructions by which a few well-known pieces of code can be found, in the one pass over a
// file. A mark only says where to look.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/cpu/sample.hpp"

namespace wheelaudit::formats {

struct Marks {
  bool imports_numpy = false;
  bool cimports_numpy_1 = false;
  bool names_numpy_2 = false;
  std::uint32_t numpy_api = 0;
  std::optional<std::uint64_t> jemalloc_complaint;  // its offset in the file
  std::vector<std::uint64_t> float_mode_writes;     // likewise, of the first few that a return follows
};

// For a file whose code is not read.
std::optional<NumpyUse> find_numpy_strings(Source& source);

class MarkFinder {
 public:
  // These are offsets in the file. Code and data may overlap.
  MarkFinder(InstructionSet set, std::vector<CodeRange> code, std::vector<CodeRange> data,
             std::uint64_t first_offset)
      : set_(set), code_(std::move(code)), data_(std::move(data)), fed_(first_offset) {}

  // The chunks come in order.
  void feed(Bytes chunk);
  Marks finish();

 private:
  void search(Bytes bytes, std::uint64_t offset, size_t from, size_t end);
  void look_at_code(Bytes bytes, size_t at, std::uint64_t offset);
  void look_at_data(std::string_view text, std::uint64_t offset);

  InstructionSet set_;
  std::vector<CodeRange> code_;
  std::vector<CodeRange> data_;
  std::uint64_t fed_;
  std::vector<std::uint8_t> tail_;  // the end of what was fed, which is not searched yet
  Marks marks_;
};

}  // namespace wheelaudit::formats
