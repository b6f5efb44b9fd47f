#pragma once

#include "wheelaudit/base/io/source.hpp"

namespace wheelaudit::inline base {

// For a reader that follows pointers with many small reads. A member would be inflated again for each.
class BlockCache {
 public:
  explicit BlockCache(Source& source) : source_(source) {}

  // From `offset` to the end of its block. Throws Malformed past the end of the source, and LimitExceeded if
  // too much has been read.
  Bytes from(std::uint64_t offset, std::string_view what);
  void copy(std::uint64_t offset, std::span<std::uint8_t> out, std::string_view what);
  std::string c_string(std::uint64_t offset, std::string_view what);
  std::uint64_t size() const { return source_.size(); }

 private:
  Source& source_;
  std::unordered_map<std::uint64_t, Buffer> blocks_;
};

}  // namespace wheelaudit::inline base
