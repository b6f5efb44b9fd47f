#include "wheelaudit/scan/scratch.hpp"

#include <condition_variable>
#include <mutex>

namespace wheelaudit::scan {

namespace {

struct Shelf {
  std::mutex mutex;
  std::condition_variable returned;
  std::vector<std::unique_ptr<Scratch>> idle;
  unsigned lent = 0;
};

Shelf& shelf() {
  static Shelf one;
  return one;
}

}  // namespace

BorrowedScratch::BorrowedScratch(std::uint64_t largest_file) {
  if (largest_file <= Scratch::small_file) return;
  auto& [mutex, returned, idle, lent] = shelf();
  std::unique_lock lock(mutex);
  while (lent == limits::large_files_at_once) returned.wait(lock);
  if (idle.empty()) {
    idle.reserve(limits::large_files_at_once);  // so that returning one cannot fail
    idle.push_back(std::make_unique<Scratch>(Buffer(6 * Scratch::chunk_size), Buffer(limits::member_head)));
  }
  large_ = std::move(idle.back());
  idle.pop_back();
  ++lent;
}

BorrowedScratch::~BorrowedScratch() {
  if (!large_) return;
  auto& [mutex, returned, idle, lent] = shelf();
  const std::scoped_lock lock(mutex);
  idle.push_back(std::move(large_));
  --lent;
  returned.notify_one();
}

Scratch& BorrowedScratch::operator*() const {
  if (large_) return *large_;
  thread_local Scratch small{Buffer(Scratch::small_file), Buffer(Scratch::small_file)};
  return small;
}

void free_idle_scratch() {
  const std::scoped_lock lock(shelf().mutex);
  shelf().idle.clear();
}

}  // namespace wheelaudit::scan
