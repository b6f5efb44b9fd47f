// One pass over a remote file, in one request. A thread of its own receives and hashes it, and keeps a window
// of it around the reader. What lies outside the window is fetched apart, so any order of reading is right,
// and going from start to end is fast.
#pragma once

#include <condition_variable>
#include <thread>

#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/net/remote_file.hpp"

namespace wheelaudit::net {

// Threads may share it.
class Download final : public Source {
 public:
  // Readers that keep this close to one another stay inside the window.
  static constexpr std::uint64_t reach = 8 * limits::mib;

  Download(RemoteFile& file, const Strings& algorithms);
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  ~Download() override;

  std::uint64_t size() const override { return size_; }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override;
  // Waits for the rest. Throws Failure.
  formats::Digests::Values finish();

 private:
  static constexpr std::uint64_t blocks_behind = reach * 3 / 2 / remote_block;
  static constexpr std::uint64_t blocks_ahead = 3 * reach / remote_block;
  static constexpr std::uint64_t window_blocks = blocks_behind + blocks_ahead;

  void receive();
  std::span<std::uint8_t> slot_of(std::uint64_t block);
  bool copy_from_window(std::uint64_t offset, std::span<std::uint8_t> out);

  RemoteFile& file_;
  std::uint64_t size_;
  std::uint64_t blocks_;
  formats::Digests digests_;
  Buffer window_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t received_ = 0;  // blocks
  std::uint64_t furthest_ = 0;  // block that a reader has asked for
  std::exception_ptr failure_;
  std::atomic<bool> is_cancelled_ = false;
  std::thread receiver_;
};

}  // namespace wheelaudit::net
