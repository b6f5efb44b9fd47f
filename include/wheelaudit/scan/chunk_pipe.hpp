#pragma once

#include <memory>

#include "wheelaudit/bytes/byte_view.hpp"
#include "wheelaudit/scan/pool.hpp"

namespace wheelaudit {

// Passes chunks, in order, from the thread that inflates a member to whichever thread is free to hash
// them. If none is, the inflating thread hashes them itself.
class ChunkPipe {
 public:
  // No more than this many chunks wait, so the producer can cycle through as many buffers.
  static constexpr size_t depth = 8;

  // Without a pool, each chunk is consumed at once.
  ChunkPipe(Pool* pool, std::function<void(Bytes)> consume);
  ChunkPipe(const ChunkPipe&) = delete;
  ChunkPipe& operator=(const ChunkPipe&) = delete;
  ~ChunkPipe();

  void push(Bytes chunk);
  // Consumes what is left, and rethrows anything that the consumer threw.
  void finish();

 private:
  struct Shared;

  Pool* pool_;
  std::function<void(Bytes)> consume_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace wheelaudit
