#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/base/pool.hpp"

namespace wheelaudit::scan {

// Passes chunks, in order, from the thread that inflates a member to each of its consumers. A free thread
// runs the consumers. If none is free, or it falls behind, the inflating thread runs them too.
class ChunkPipe {
 public:
  // No more than this many chunks wait, so the producer can cycle through as many buffers.
  static constexpr size_t depth = 8;
  // They share no state, so each may run on another thread.
  using Consumers = std::vector<std::function<void(Bytes)>>;

  // Without a pool, each chunk is consumed at once.
  ChunkPipe(Pool* pool, Consumers consumers);
  ChunkPipe(const ChunkPipe&) = delete;
  ChunkPipe& operator=(const ChunkPipe&) = delete;
  ~ChunkPipe();

  void push(Bytes chunk);
  // Consumes what is left, and rethrows anything that a consumer threw.
  void finish();

 private:
  struct Shared;

  Pool* pool_;
  Consumers consumers_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace wheelaudit::scan
