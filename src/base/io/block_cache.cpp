#include "wheelaudit/base/io/block_cache.hpp"

namespace wheelaudit::inline base {

Bytes BlockCache::from(std::uint64_t offset, std::string_view what) {
  constexpr std::uint64_t block_size = 128 * limits::kib;
  if (const Bytes head = source_.in_memory(); offset < head.size()) return head.subspan(offset);
  require_range(offset, 1, size(), what);
  const std::uint64_t start = offset / block_size * block_size;
  Buffer& block = blocks_[start];
  if (blocks_.size() > limits::link_table / block_size)
    throw LimitExceeded(fmt::format("its tables take more than {}", human_size(limits::link_table)));
  if (block.bytes().empty()) block = source_.read(start, std::min(block_size, size() - start), what);
  return block.bytes().subspan(offset - start);
}

void BlockCache::copy(std::uint64_t offset, std::span<std::uint8_t> out, std::string_view what) {
  require_range(offset, out.size(), size(), what);
  for (size_t done = 0; done < out.size();) {
    const Bytes part = from(offset + done, what);
    const size_t count = std::min(part.size(), out.size() - done);
    std::memcpy(out.data() + done, part.data(), count);
    done += count;
  }
}

std::string BlockCache::c_string(std::uint64_t offset, std::string_view what) {
  std::string text;
  while (true) {
    const std::string_view part = as_text(from(offset + text.size(), what));
    const size_t end = part.find('\0');
    text += part.substr(0, end);
    if (end != std::string_view::npos) return text;
  }
}

}  // namespace wheelaudit::inline base
