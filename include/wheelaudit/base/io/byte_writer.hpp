#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::inline base {

// Builds records in a given byte order.
class ByteWriter {
 public:
  explicit ByteWriter(bool little_endian) : little_endian_(little_endian) {}

  size_t size() const { return bytes_.size(); }
  const std::vector<std::uint8_t>& bytes() const { return bytes_; }

  // Returns where they start.
  size_t append(Bytes more) {
    bytes_.insert(bytes_.end(), more.begin(), more.end());
    return size() - more.size();
  }

  void append_number(std::uint64_t number, size_t width) {
    bytes_.resize(size() + width);
    overwrite(size() - width, number, width);
  }

  void overwrite(size_t at, std::uint64_t number, size_t width) {
    for (size_t i = 0; i < width; ++i)
      bytes_[at + (little_endian_ ? i : width - 1 - i)] = static_cast<std::uint8_t>(number >> (8 * i));
  }

 private:
  bool little_endian_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace wheelaudit::inline base
