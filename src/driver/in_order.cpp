#include "driver/in_order.hpp"

#include <malloc.h>

#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::driver {

namespace {

// glibc keeps what a thread frees for that thread, so each of many threads would hold its own peak.
void give_back_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

void run_in_order(std::span<const Job* const> jobs, const std::function<Result(const Job&)>& run, Pool& pool,
                  const std::function<void(Result)>& sink) {
  // Results wait here for those before them. The window keeps one slow wheel from piling them up.
  const size_t window = size_t{16} * pool.threads();
  std::map<size_t, Result> waiting;
  std::mutex mutex;
  std::atomic<size_t> delivered = 0;
  std::atomic<std::uint64_t> weight_in_hand = 0;
  std::atomic<bool> abandoned = false;
  const auto take_turn = [&](size_t turn) {
    // An audit takes about as much memory as its wheel has bytes, until most of those are machine code.
    const std::uint64_t weight =
        std::min(size_of_file(jobs[turn]->input.path), limits::wheel_bytes_at_once / 3);
    // The pool asks this under its lock, and not again once it holds.
    pool.help_until([&] {
      if (abandoned) return true;
      if (turn >= delivered + window || weight_in_hand + weight > limits::wheel_bytes_at_once) return false;
      weight_in_hand += weight;
      return true;
    });
    try {
      if (abandoned) return;
      Result result = run(*jobs[turn]);
      if (weight > 8 * limits::mib && pool.threads() > 4) give_back_free_memory();
      weight_in_hand -= weight;
      const std::scoped_lock lock(mutex);
      waiting.emplace(turn, std::move(result));
      for (; !abandoned && !waiting.empty() && waiting.begin()->first == delivered; ++delivered)
        sink(std::move(waiting.extract(waiting.begin()).mapped()));
    } catch (...) {
      abandoned = true;
      pool.wake();
      throw;
    }
    pool.wake();
  };
  pool.for_each(jobs.size(), take_turn, Pool::Level::outer);
}

}  // namespace wheelaudit::driver
