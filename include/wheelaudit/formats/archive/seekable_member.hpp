#pragma once

#include "wheelaudit/formats/archive/member_stream.hpp"

namespace wheelaudit::formats {

using Checkpoints = std::array<MemberStream::Checkpoint, 96>;

// Random access to a member that was inflated once and not kept. Its head stays in memory, and any other
// range is inflated again from the nearest checkpoint.
class SeekableMember final : public Source {
 public:
  // `checkpoints` and `discard` are borrowed, so that one thread's members share the memory.
  SeekableMember(MemberStream& stream, Bytes head, Checkpoints& checkpoints, Buffer& discard)
      : stream_(stream), head_(head), checkpoints_(checkpoints), discard_(discard) {}

  // Call between the reads of the first pass. Without such a pass, call it once, after reading the head.
  void mark();

  std::uint64_t size() const override { return stream_.size(); }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override;
  Bytes in_memory() const override { return head_; }

 private:
  MemberStream& stream_;
  Bytes head_;
  Checkpoints& checkpoints_;
  Buffer& discard_;
  size_t marked_ = 0;
};

}  // namespace wheelaudit::formats
