#include "wheelaudit/formats/cpu/sampler.hpp"

#include <elf.h>

namespace wheelaudit::formats {

CodeSampler::CodeSampler(const CodeLayout& layout)
    : windows_(executable_among(layout.segments)), table_(layout.functions), fed_(layout.first_offset) {
  std::uint64_t code_size = 0;
  std::uint64_t code_end = 0;
  for (const CodeSegment& segment : windows_) {
    code_size += segment.size;
    code_end = std::max(code_end, segment.offset + segment.size);
  }
  is_whole_ = code_end <= limits::member_head;
  if (!is_whole_) {
    constexpr std::uint64_t size = 2 * limits::kib;
    const std::uint64_t stride = round_up(code_size / limits::code_windows + 1, size);
    for (const CodeSegment& segment : std::exchange(windows_, {}))
      for (std::uint64_t at = segment.offset % 2; at < segment.size; at += stride)
        windows_.push_back({segment.offset + at, segment.address + at, std::min(size, segment.size - at)});
  }
  std::ranges::sort(windows_, {}, &CodeSegment::address);
}

void CodeSampler::feed(Bytes chunk) {
  const std::uint64_t offset = std::exchange(fed_, fed_ + chunk.size());
  read_table(overlap(chunk, offset, table_.offset, table_.size));
  if (is_whole_) return;
  for (const CodeSegment& window : windows_) {
    if (window.offset < limits::member_head || window.offset >= fed_) continue;
    const Bytes part = overlap(chunk, offset, window.offset, window.size + longest_instruction);
    if (part.empty()) continue;
    std::vector<std::uint8_t>& excerpt = excerpts_[window.offset];
    if (window.offset + excerpt.size() == std::max(offset, window.offset))
      excerpt.insert(excerpt.end(), part.begin(), part.end());
  }
}

void CodeSampler::read_table(Bytes bytes) {
  if (bytes.empty()) return;
  unread_.insert(unread_.end(), bytes.begin(), bytes.end());
  std::vector<std::uint64_t> starts;
  const size_t taken = table_.decode({unread_, "function table"}, starts);
  unread_.erase(unread_.begin(), unread_.begin() + static_cast<std::ptrdiff_t>(taken));
  for (const std::uint64_t start : starts) add_start(start);
}

void CodeSampler::add_starts(std::span<const std::uint64_t> starts) {
  window_ = 0;
  for (const std::uint64_t start : starts) add_start(start);
}

// A function ends where the next starts, or with its window.
void CodeSampler::add_start(std::uint64_t address) {
  if (!functions_.empty()) {
    CodeRange& last = functions_.back();
    if (address <= last.address) return;
    last.size = std::min(last.size, address - last.address);
  }
  while (window_ < windows_.size() && address >= windows_[window_].address + windows_[window_].size)
    ++window_;
  if (window_ < windows_.size() && address >= windows_[window_].address &&
      functions_.size() < limits::code_functions)
    functions_.push_back({address, windows_[window_].address + windows_[window_].size - address});
}

}  // namespace wheelaudit::formats
