#pragma once

#include "wheelaudit/base/io/source.hpp"

namespace wheelaudit::formats {

// Reads a range of a file in large blocks, so that a run of small members costs one system call.
class BlockReader {
 public:
  // Holds the longest local header: 30 bytes, a name and extra fields.
  static constexpr size_t block_size = size_t{256} * 1024;

  BlockReader(Source& file, std::span<std::uint8_t> block, std::uint64_t end)
      : file_(file), block_(block), end_(end) {}

  Source& file() { return file_; }

  // The bytes from `offset` on: at least `least` of them, unless the range ends first.
  std::span<std::uint8_t> at(std::uint64_t offset, size_t least) {
    if (offset >= end_) return {};
    if (offset < start_ || std::min(offset + least, end_) > start_ + held_) {
      start_ = offset;
      held_ = std::min<std::uint64_t>({block_.size(), std::max(least, block_size), end_ - offset});
      file_.copy(start_, block_.first(held_));
    }
    return block_.subspan(offset - start_, held_ - (offset - start_));
  }

 private:
  Source& file_;
  std::span<std::uint8_t> block_;
  std::uint64_t end_;
  std::uint64_t start_ = 0;
  size_t held_ = 0;
};

}  // namespace wheelaudit::formats
