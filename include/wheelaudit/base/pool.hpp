#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// One set of threads for all the work of a run. A thread that waits takes other work meanwhile, so no
// more than `threads` are ever busy. They start only when there is work for them.
class Pool {
 public:
  // An outer task may run batches of inner tasks and wait for them. An inner task never waits.
  enum class Level : std::uint8_t { inner, outer };

  explicit Pool(unsigned threads) : threads_(threads) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  unsigned threads() const { return threads_; }

  // Runs task(0) to task(count - 1), starting them in that order. Rethrows the earliest one's exception.
  void for_each(size_t count, const std::function<void(size_t)>& task, Level level = Level::inner);
  // The same for tasks that take less time than to start a thread, unless earlier work was worth one.
  void for_each_brief(size_t count, const std::function<void(size_t)>& task);

  // Work that another thread is held up by. It goes before everything else.
  void offer(std::function<void()> work);
  // Long tasks call this between their steps.
  void take_offers();

  // Runs inner tasks until `done` holds. Whoever makes it hold calls wake().
  void help_until(const std::function<bool()>& done, Level deepest = Level::inner);
  void wake();

 private:
  struct Batch;

  bool run_offer(std::unique_lock<std::mutex>& lock);
  void run_task(Batch& batch, std::unique_lock<std::mutex>& lock);
  void start_workers(size_t wanted);

  unsigned threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Batch*> batches_;  // those with tasks left to start
  std::deque<std::function<void()>> offers_;
  std::atomic<bool> has_offers_ = false;
  std::vector<std::thread> workers_;
  bool stopping_ = false;
};

// The CPUs that this process may use: its affinity, capped by its cgroup's quota.
unsigned usable_cpus();
// How many files the work may keep open.
std::uint64_t spare_open_files();
// The message for std::bad_alloc.
std::string out_of_memory();
// As many of the threads as the limits on address space and open files, such as `ulimit -v`, leave room for.
unsigned threads_that_fit(unsigned wanted);
// The quota in whole CPUs that the cgroup files under `root` set, or 0 for none.
unsigned cgroup_cpu_quota(const std::string& root);

}  // namespace wheelaudit::inline base
