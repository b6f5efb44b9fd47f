#include "wheelaudit/net/download.hpp"

namespace wheelaudit::net {

Download::Download(RemoteFile& file, const Strings& algorithms)
    : file_(file),
      size_(file.facts().size.value_or(0)),
      blocks_((size_ + remote_block - 1) / remote_block),
      digests_(algorithms),
      window_(std::min(blocks_, window_blocks) * remote_block) {
  file_.client_->download_slots.acquire();
  try {
    receiver_ = std::thread([this] { receive(); });
  } catch (...) {
    file_.client_->download_slots.release();
    throw;
  }
}

Download::~Download() {
  {
    const std::scoped_lock lock(mutex_);
    is_cancelled_ = true;
  }
  changed_.notify_all();
  if (receiver_.joinable()) receiver_.join();
  file_.client_->download_slots.release();
}

std::span<std::uint8_t> Download::slot_of(std::uint64_t block) {
  return window_.span().subspan(block % window_blocks * remote_block,
                                std::min(remote_block, size_ - block * remote_block));
}

void Download::receive() {
  const auto take = [this](std::uint64_t block, Bytes bytes) {
    digests_.update(bytes);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return block < furthest_ + blocks_ahead || is_cancelled_; });
    std::ranges::copy(bytes, slot_of(block).begin());
    ++received_;
    changed_.notify_all();
  };
  try {
    file_.fetch(0, blocks_, take, &is_cancelled_);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

bool Download::copy_from_window(std::uint64_t offset, std::span<std::uint8_t> out) {
  const std::uint64_t block = offset / remote_block;
  std::unique_lock lock(mutex_);
  if (block >= furthest_ + blocks_ahead) return false;
  if (block > furthest_) changed_.notify_all();
  furthest_ = std::max(furthest_, block);
  changed_.wait(lock, [&] { return block < received_ || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  if (block + window_blocks < received_) return false;
  std::ranges::copy(slot_of(block).subspan(offset % remote_block, out.size()), out.begin());
  return true;
}

void Download::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  while (!out.empty()) {
    const auto part = out.first(std::min<std::uint64_t>(out.size(), remote_block - offset % remote_block));
    if (!copy_from_window(offset, part)) file_.copy(offset, part);
    offset += part.size();
    out = out.subspan(part.size());
  }
}

formats::Digests::Values Download::finish() {
  {
    const std::scoped_lock lock(mutex_);
    furthest_ = blocks_;
  }
  changed_.notify_all();
  receiver_.join();
  if (failure_) std::rethrow_exception(failure_);
  // The rules read some members again.
  for (std::uint64_t block = blocks_ - std::min(blocks_, RecentBlocks::most * 3 / 4); block < blocks_;
       ++block)
    file_.keep(block, slot_of(block));
  return digests_.finish();
}

}  // namespace wheelaudit::net
