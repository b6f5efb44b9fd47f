#include "wheelaudit/archive/seekable_member.hpp"

#include <isa-l/igzip_lib.h>

#include "wheelaudit/model/limits.hpp"

namespace wheelaudit {

std::span<MemberStream::Checkpoint> Checkpoints::all() {
  if (all_.empty()) {
    states_ = Buffer(most * sizeof(inflate_state));
    auto* const first = reinterpret_cast<inflate_state*>(states_.span().data());
    for (size_t index = 0; index < most; ++index) all_.push_back({first + index});
  }
  return all_;
}

void SeekableMember::mark() {
  const std::uint64_t spacing = std::max(512 * limits::kib, size() / Checkpoints::most);
  const std::uint64_t due = marked_ == 0 ? head_.size() : checkpoints_.all()[marked_ - 1].position + spacing;
  if (stream_.position() >= due && head_.size() < size() && marked_ < Checkpoints::most)
    stream_.save(checkpoints_.all()[marked_++]);
}

void SeekableMember::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  if (offset < head_.size()) {
    const Bytes held = head_.subspan(offset, std::min<std::uint64_t>(out.size(), head_.size() - offset));
    std::ranges::copy(held, out.begin());
    offset += held.size();
    out = out.subspan(held.size());
  }
  if (out.empty()) return;
  const auto marked = checkpoints_.all().first(marked_);
  auto& nearest =
      *std::prev(std::ranges::upper_bound(marked, offset, {}, &MemberStream::Checkpoint::position));
  if (stream_.position() > offset || stream_.position() < nearest.position) stream_.restore(nearest);
  for (; stream_.position() < offset; mark())
    stream_.read(
        discard_.span().first(std::min<std::uint64_t>(BlockReader::block_size, offset - stream_.position())));
  stream_.read(out);
}

}  // namespace wheelaudit
