#include "wheelaudit/scan/chunk_pipe.hpp"

#include <array>

namespace wheelaudit {

// An offer can outlive the pipe, and then finds nothing to do.
struct ChunkPipe::Shared {
  // Consumes chunks until no more than `keep` are waiting.
  void drain(size_t keep) {
    while (pushed - consumed > keep) {
      const std::scoped_lock lock(consuming);
      if (pushed - consumed <= keep) return;
      try {
        if (!failure) (*consume)(chunks[consumed % depth]);
      } catch (...) {
        failure = std::current_exception();
      }
      ++consumed;
    }
  }

  const std::function<void(Bytes)>* consume = nullptr;
  std::array<Bytes, depth> chunks;
  std::atomic<size_t> pushed = 0;
  std::atomic<size_t> consumed = 0;
  std::atomic<bool> offered = false;
  std::mutex consuming;
  std::exception_ptr failure;
};

ChunkPipe::ChunkPipe(Pool* pool, std::function<void(Bytes)> consume)
    : pool_(pool), consume_(std::move(consume)) {
  if (pool == nullptr) return;
  shared_ = std::make_shared<Shared>();
  shared_->consume = &consume_;
}

ChunkPipe::~ChunkPipe() {
  if (!shared_) return;
  const std::scoped_lock lock(shared_->consuming);
  shared_->consumed = shared_->pushed.load();
}

void ChunkPipe::push(Bytes chunk) {
  if (!shared_) {
    consume_(chunk);
    return;
  }
  Shared& shared = *shared_;
  shared.chunks[shared.pushed % depth] = chunk;
  ++shared.pushed;
  if (shared.pushed - shared.consumed >= 2 && !shared.offered.exchange(true)) {
    pool_->offer([kept = shared_] {
      kept->drain(0);
      kept->offered = false;
    });
  }
  shared.drain(depth - 1);
}

void ChunkPipe::finish() {
  if (!shared_) return;
  shared_->drain(0);
  const std::scoped_lock lock(shared_->consuming);
  if (shared_->failure) std::rethrow_exception(shared_->failure);
}

}  // namespace wheelaudit
