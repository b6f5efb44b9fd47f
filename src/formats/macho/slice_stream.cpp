#include "wheelaudit/formats/macho/slice_stream.hpp"

namespace wheelaudit::formats {

Bytes SliceStream::take(Bytes chunk) {
  const std::uint64_t offset = std::exchange(position_, position_ + chunk.size());
  Bytes bytes = is_unreadable_ ? Bytes() : overlap(chunk, offset, range_.offset, range_.size);
  if (layout_ || bytes.empty()) return bytes;
  if (!held_.empty()) {
    held_.insert(held_.end(), bytes.begin(), bytes.end());
    bytes = held_;
  }
  read_commands(bytes);
  if (layout_) return bytes;
  if (held_.empty()) held_.assign(bytes.begin(), bytes.end());
  return {};
}

void SliceStream::read_commands(Bytes start) {
  if (start.size() < mach_header_size) return;
  try {
    const ByteView commands(start, "load commands");
    const std::optional<std::uint64_t> size = size_of_commands(commands);
    is_unreadable_ = !size || *size > limits::member_head;
    if (!is_unreadable_ && *size <= start.size()) layout_.emplace(commands.slice(0, *size), range_.size);
  } catch (const std::runtime_error&) {
    is_unreadable_ = true;  // the reader tells of it
  }
}

}  // namespace wheelaudit::formats
