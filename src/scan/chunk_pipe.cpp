#include "scan/chunk_pipe.hpp"

namespace wheelaudit::scan {

// An offer can outlive the pipe, and then finds nothing to do.
struct ChunkPipe::Shared {
  struct Stage {
    const std::function<void(Bytes)>* consume = nullptr;
    std::atomic<size_t> consumed = 0;
    std::mutex busy;
    std::exception_ptr failure;
  };

  size_t waiting_for(const Stage& stage) const {
    const size_t consumed = stage.consumed;
    return pushed - consumed;
  }

  // Consumes the stage's next chunk, if it has one. The caller holds its lock.
  bool step(Stage& stage) {
    if (waiting_for(stage) == 0) return false;
    try {
      if (!stage.failure) (*stage.consume)(chunks[stage.consumed % depth]);
    } catch (...) {
      stage.failure = std::current_exception();
    }
    ++stage.consumed;
    return true;
  }

  // One chunk for each stage that no other thread is in. False if there was nothing to do.
  bool step_free_stages() {
    bool stepped = false;
    for (Stage& stage : stages)
      if (const std::unique_lock lock(stage.busy, std::try_to_lock); lock && step(stage)) stepped = true;
    return stepped;
  }

  // Returns when no more than `keep` chunks are waiting.
  void drain(size_t keep) {
    for (Stage& stage : stages) {
      while (waiting_for(stage) > keep) {
        if (step_free_stages()) continue;
        const std::scoped_lock lock(stage.busy);
        if (waiting_for(stage) > keep) step(stage);
      }
    }
  }

  std::deque<Stage> stages;
  std::array<Bytes, depth> chunks;
  std::atomic<size_t> pushed = 0;
  std::atomic<bool> offered = false;
};

ChunkPipe::ChunkPipe(Pool* pool, Consumers consumers) : pool_(pool), consumers_(std::move(consumers)) {
  if (pool == nullptr) return;
  shared_ = std::make_shared<Shared>();
  for (const auto& consume : consumers_) shared_->stages.emplace_back().consume = &consume;
}

ChunkPipe::~ChunkPipe() {
  if (!shared_) return;
  for (Shared::Stage& stage : shared_->stages) {
    const std::scoped_lock lock(stage.busy);
    stage.consumed = shared_->pushed.load();
  }
}

void ChunkPipe::push(Bytes chunk) {
  if (!shared_) {
    for (const auto& consume : consumers_) consume(chunk);
    return;
  }
  Shared& shared = *shared_;
  shared.chunks[shared.pushed % depth] = chunk;
  ++shared.pushed;
  if (shared.waiting_for(shared.stages[0]) >= 2 && !shared.offered.exchange(true)) {
    pool_->offer([kept = shared_] {
      while (kept->step_free_stages()) continue;
      kept->offered = false;
    });
  }
  shared.drain(depth - 1);
}

void ChunkPipe::finish() {
  if (!shared_) return;
  shared_->drain(0);
  for (Shared::Stage& stage : shared_->stages) {
    const std::scoped_lock lock(stage.busy);
    if (stage.failure) std::rethrow_exception(stage.failure);
  }
}

}  // namespace wheelaudit::scan
