#pragma once

#include <bit>
#include <concepts>
#include <cstring>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

using Bytes = std::span<const std::uint8_t>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// The part of a chunk at `offset` of a file that lies in a range of that file.
inline Bytes overlap(Bytes chunk, std::uint64_t offset, std::uint64_t start, std::uint64_t size) {
  const auto clamp = [&](std::uint64_t at) { return std::clamp(at, offset, offset + chunk.size()) - offset; };
  return chunk.subspan(clamp(start), clamp(start + std::min(size, UINT64_MAX - start)) - clamp(start));
}

// Whether `size` bytes at `at` lie within `available`. Their sum could wrap.
constexpr bool lies_within(std::uint64_t at, std::uint64_t size, std::uint64_t available) {
  return at <= available && size <= available - at;
}

// These throw Malformed if they do not. The second is for a part of a binary, such as "a section".
void require_range(std::uint64_t at, std::uint64_t size, std::uint64_t available, std::string_view what);
void require_uncut(std::uint64_t at, std::uint64_t size, std::uint64_t file_size, std::string_view part);
// Throws LimitExceeded for a table of a Mach-O or PE file that is too large to read.
void require_small_table(std::uint64_t size, std::string_view what);

// Checked reads from untrusted bytes. A read past the end throws Malformed and names the region.
class ByteView {
 public:
  ByteView() = default;
  ByteView(Bytes bytes, std::string_view what, bool little_endian = true)
      : bytes_(bytes), what_(what), swapped_(little_endian != (std::endian::native == std::endian::little)) {}

  size_t size() const { return bytes_.size(); }
  Bytes bytes() const { return bytes_; }

  ByteView slice(std::uint64_t at, std::uint64_t size) const {
    if (!lies_within(at, size, bytes_.size())) require_range(at, size, bytes_.size(), what_);
    ByteView part = *this;
    part.bytes_ = bytes_.subspan(at, size);
    return part;
  }
  ByteView from(std::uint64_t at) const { return slice(at, at < size() ? size() - at : 0); }
  std::string_view text(std::uint64_t at, std::uint64_t size) const {
    return as_text(slice(at, size).bytes_);
  }
  // The string at `at`, which must end with a NUL inside the view.
  std::string_view c_string(std::uint64_t at) const;

  std::uint8_t u8(std::uint64_t at) const { return slice(at, 1).bytes_[0]; }
  std::uint16_t u16(std::uint64_t at) const {
    const auto value = raw<std::uint16_t>(at);
    return swapped_ ? __builtin_bswap16(value) : value;
  }
  std::uint32_t u32(std::uint64_t at) const {
    const auto value = raw<std::uint32_t>(at);
    return swapped_ ? __builtin_bswap32(value) : value;
  }
  std::uint64_t u64(std::uint64_t at) const {
    const auto value = raw<std::uint64_t>(at);
    return swapped_ ? __builtin_bswap64(value) : value;
  }

 private:
  template <std::unsigned_integral Number>
  Number raw(std::uint64_t at) const {
    Number value = 0;
    std::memcpy(&value, slice(at, sizeof value).bytes_.data(), sizeof value);
    return value;
  }

  Bytes bytes_;
  std::string_view what_;
  bool swapped_ = false;
};

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace wheelaudit::inline base
