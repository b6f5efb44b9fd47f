#include "wheelaudit/base/pool.hpp"

#include <system_error>

namespace wheelaudit::inline base {

struct Pool::Batch {
  const std::function<void(size_t)>& task;
  Level level;
  size_t count;
  size_t started = 0;
  size_t finished = 0;
  size_t failed_index = SIZE_MAX;
  std::exception_ptr failure;
};

Pool::~Pool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Pool::start_workers(size_t wanted) {
  try {
    for (; wanted > 0 && workers_.size() + 1 < threads_; --wanted)
      workers_.emplace_back([this] { help_until([this] { return stopping_; }, Level::outer); });
  } catch (const std::system_error&) {
    return;  // a limit on threads or memory: the ones that exist do the work
  }
}

void Pool::for_each(size_t count, const std::function<void(size_t)>& task, Level level) {
  if (count <= 1 || threads_ <= 1) {
    for (size_t index = 0; index < count; ++index) task(index);
    return;
  }
  Batch batch{task, level, count};
  {
    const std::scoped_lock lock(mutex_);
    batches_.insert(
        level == Level::outer ? batches_.end() : std::ranges::find(batches_, Level::outer, &Batch::level),
        &batch);
    start_workers(count - 1);
  }
  changed_.notify_all();
  help_until([&] { return batch.finished == batch.count; }, level);
  if (batch.failure) std::rethrow_exception(batch.failure);
}

void Pool::for_each_brief(size_t count, const std::function<void(size_t)>& task) {
  std::unique_lock lock(mutex_);
  const bool has_workers = !workers_.empty();
  lock.unlock();
  has_workers ? for_each(count, task) : Pool(1).for_each(count, task);
}

void Pool::run_task(Batch& batch, std::unique_lock<std::mutex>& lock) {
  const size_t index = batch.started++;
  if (batch.started == batch.count) batches_.remove(&batch);
  const bool abandoned = batch.failed_index < index;
  lock.unlock();
  std::exception_ptr failure;
  try {
    if (!abandoned) batch.task(index);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (failure && index < batch.failed_index) {
    batch.failed_index = index;
    batch.failure = std::move(failure);
  }
  if (++batch.finished == batch.count) changed_.notify_all();
}

void Pool::offer(std::function<void()> work) {
  {
    const std::scoped_lock lock(mutex_);
    offers_.push_back(std::move(work));
    has_offers_ = true;
    if (workers_.empty()) start_workers(1);
  }
  changed_.notify_one();
}

bool Pool::run_offer(std::unique_lock<std::mutex>& lock) {
  if (offers_.empty()) return false;
  const std::function<void()> work = std::move(offers_.front());
  offers_.pop_front();
  has_offers_ = !offers_.empty();
  lock.unlock();
  work();
  lock.lock();
  return true;
}

void Pool::take_offers() {
  if (!has_offers_) return;
  std::unique_lock lock(mutex_);
  run_offer(lock);
}

void Pool::help_until(const std::function<bool()>& done, Level deepest) {
  std::unique_lock lock(mutex_);
  while (!done()) {
    if (run_offer(lock)) continue;
    if (!batches_.empty() && batches_.front()->level <= deepest)
      run_task(*batches_.front(), lock);
    else
      changed_.wait(lock);
  }
}

void Pool::wake() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
}

}  // namespace wheelaudit::inline base
