#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::formats {

// Finds GPU containers and the names of libraries in one forward pass over a file, fed in chunks of any
// size. It walks a container by its headers and skips the payloads, so it holds little more than a header.
class GpuScanner {
 public:
  explicit GpuScanner(std::uint64_t file_size) : file_size_(file_size) {}

  void feed(Bytes chunk);
  // Fills in what was found. `file` gives the section table, which tells link inputs from code.
  void finish(Source& file, Binary& binary);

 private:
  void advance(Bytes bytes, std::uint64_t offset);
  bool lacks(const ByteView& rest, size_t count);
  bool step_in_fatbin(const ByteView& rest);
  bool step_at_candidate(const ByteView& rest);
  void note_names(std::string_view text);
  void record(GpuContainer container, std::uint64_t offset);

  std::uint64_t file_size_;
  std::uint64_t fed_ = 0;
  std::uint64_t position_ = 0;       // the next byte to look at
  std::vector<std::uint8_t> carry_;  // the bytes from there on, when they straddle chunks
  size_t wanted_ = 0;
  bool ended_ = false;

  GpuContainer fatbin_;
  std::uint64_t fatbin_start_ = 0;
  std::uint64_t fatbin_end_ = 0;

  std::map<GpuContainer, std::vector<std::uint64_t>> offsets_;
  size_t recorded_ = 0;
  bool overflowed_ = false;
  std::set<std::string> library_names_;
  std::set<std::string> stubs_;
};

// The code of a loose cubin or AMD code object. Empty if `head` starts neither.
std::optional<GpuCode> read_loose_gpu_object(Bytes head);

}  // namespace wheelaudit::formats
