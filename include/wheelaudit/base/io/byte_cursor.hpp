#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::inline base {

// Reads fields of varying length, one after another. Like the view, it throws Malformed past the end.
class ByteCursor {
 public:
  explicit ByteCursor(const ByteView& view, std::uint64_t position = 0) : view_(view), position_(position) {}

  bool is_at_end() const { return position_ >= view_.size(); }
  std::uint64_t position() const { return position_; }

  std::uint8_t byte() { return view_.u8(position_++); }

  // LEB128: seven bits a byte, the lowest first. The top bit says that more follow.
  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint8_t next = byte();
      value |= std::uint64_t{next & 0x7FU} << shift;
      if (next < 0x80) return value;
    }
    throw Malformed("a number has more than 64 bits");
  }

  ByteView take(std::uint64_t size) {
    const ByteView part = view_.slice(position_, size);
    position_ += size;
    return part;
  }

  std::string_view c_string() {
    const std::string_view text = view_.c_string(position_);
    position_ += text.size() + 1;
    return text;
  }

 private:
  ByteView view_;
  std::uint64_t position_;
};

}  // namespace wheelaudit::inline base
