#include "wheelaudit/formats/archive/seekable_member.hpp"

namespace wheelaudit::formats {

void SeekableMember::mark() {
  const std::uint64_t spacing = std::max(512 * limits::kib, size() / checkpoints_.size());
  const std::uint64_t due = marked_ == 0 ? head_.size() : checkpoints_[marked_ - 1].position + spacing;
  if (stream_.position() >= due && head_.size() < size() && marked_ < checkpoints_.size())
    stream_.save(checkpoints_[marked_++]);
}

void SeekableMember::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  if (offset < head_.size()) {
    const Bytes held = head_.subspan(offset, std::min<std::uint64_t>(out.size(), head_.size() - offset));
    std::ranges::copy(held, out.begin());
    offset += held.size();
    out = out.subspan(held.size());
  }
  if (out.empty()) return;
  const auto marked = std::span(checkpoints_).first(marked_);
  const auto& nearest =
      *std::prev(std::ranges::upper_bound(marked, offset, {}, &MemberStream::Checkpoint::position));
  if (stream_.position() > offset || stream_.position() < nearest.position) stream_.restore(nearest);
  for (; stream_.position() < offset; mark())
    stream_.read(
        discard_.span().first(std::min<std::uint64_t>(BlockReader::block_size, offset - stream_.position())));
  stream_.read(out);
}

}  // namespace wheelaudit::formats
