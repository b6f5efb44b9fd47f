#include "wheelaudit/elf/code_sampler.hpp"

#include <elf.h>

#include "wheelaudit/model/limits.hpp"

namespace wheelaudit {

namespace {

// The part of a chunk at `offset` that lies in a range of the file.
Bytes overlap(Bytes chunk, std::uint64_t offset, std::uint64_t start, std::uint64_t size) {
  const auto clamp = [&](std::uint64_t at) { return std::clamp(at, offset, offset + chunk.size()) - offset; };
  return chunk.subspan(clamp(start), clamp(start + size) - clamp(start));
}

}  // namespace

CodeSampler::CodeSampler(const ElfImage& image, std::uint64_t file_size) {
  const auto is_in_file = [&](const ProgramHeader& segment) {
    return segment.offset <= file_size && segment.file_size <= file_size - segment.offset;
  };
  std::uint64_t code_size = 0;
  std::uint64_t code_end = 0;
  for (const ProgramHeader& segment : image.program_headers()) {
    if (!is_in_file(segment)) continue;
    if (segment.type == PT_GNU_EH_FRAME) table_ = segment;
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0 || windows_.size() >= limits::code_segments)
      continue;
    windows_.push_back({segment.offset, segment.address, segment.file_size});
    code_size += segment.file_size;
    code_end = std::max(code_end, segment.offset + segment.file_size);
  }
  is_whole_ = code_end <= limits::member_head;
  if (!is_whole_) {
    constexpr std::uint64_t size = 2 * limits::kib;
    const std::uint64_t stride = round_up(code_size / limits::code_windows + 1, size);
    for (const Window& segment : std::exchange(windows_, {}))
      for (std::uint64_t at = segment.offset % 2; at < segment.size; at += stride)
        windows_.push_back({segment.offset + at, segment.address + at, std::min(size, segment.size - at)});
  }
  std::ranges::sort(windows_, {}, &Window::address);
}

void CodeSampler::feed(Bytes chunk) {
  const std::uint64_t offset = std::exchange(fed_, fed_ + chunk.size());
  read_table(overlap(chunk, offset, table_.offset, table_.file_size));
  if (is_whole_) return;
  for (const Window& window : windows_) {
    if (window.offset < limits::member_head || window.offset >= fed_) continue;
    const Bytes part = overlap(chunk, offset, window.offset, window.size + longest_instruction);
    if (part.empty()) continue;
    std::vector<std::uint8_t>& excerpt = excerpts_[window.offset];
    if (window.offset + excerpt.size() == std::max(offset, window.offset))
      excerpt.insert(excerpt.end(), part.begin(), part.end());
  }
}

// After a header of 12 bytes, each entry has a function's distance from the table, and that of its record.
void CodeSampler::read_table(Bytes bytes) {
  constexpr std::string_view usual_encodings = "\x01\x1B\x03\x3B";
  if (bytes.empty()) return;
  unread_.insert(unread_.end(), bytes.begin(), bytes.end());
  const ByteView table(unread_, "function table");
  size_t at = has_table_header_ ? 0 : 12;
  if (at > table.size()) return;
  if (!std::exchange(has_table_header_, true) && table.text(0, 4) != usual_encodings) {
    table_ = {};
    return;
  }
  for (; at + 8 <= table.size(); at += 8)
    add_start(table_.address + static_cast<std::uint64_t>(static_cast<std::int32_t>(table.u32(at))));
  unread_.erase(unread_.begin(), unread_.begin() + static_cast<std::ptrdiff_t>(at));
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

std::vector<CodeRange> CodeSampler::functions(const CodeLinks& links) {
  if (functions_.empty() && links.symbols != nullptr) {
    std::vector<std::uint64_t> starts;
    for (std::uint64_t index = 1; index < links.symbols->count(); ++index)
      starts.push_back(links.symbols->symbol(index).address);
    std::ranges::sort(starts);
    window_ = 0;
    for (const std::uint64_t start : starts)
      if (start != 0) add_start(start);
  }
  return std::move(functions_);
}

}  // namespace wheelaudit
