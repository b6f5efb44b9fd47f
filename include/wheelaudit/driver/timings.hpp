// --timings: how long each pass takes, summed over the jobs.
#pragma once

#include <chrono>
#include <mutex>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::driver {

// Threads may share it.
class Timings {
 public:
  void add(std::string_view pass, std::chrono::duration<double> time) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(passes_, pass, &Pass::name);
    Pass& total = known != passes_.end() ? *known : passes_.emplace_back(pass);
    ++total.runs;
    total.seconds += time.count();
  }

  // A line for each pass, in the order in which they first ended.
  Strings lines() const {
    return transformed(passes_, [](const Pass& pass) {
      return fmt::format("{:<9}{:9.3f} s in {}", pass.name, pass.seconds, counted(pass.runs, "run"));
    });
  }

 private:
  struct Pass {
    std::string_view name;
    size_t runs = 0;
    double seconds = 0;
  };

  std::mutex mutex_;
  std::vector<Pass> passes_;
};

class Stopwatch {
 public:
  // Without timings, it does nothing.
  explicit Stopwatch(const std::shared_ptr<Timings>& timings) : timings_(timings.get()) {}

  // The time since the last lap was that pass's.
  void lap(std::string_view pass) {
    const Clock::time_point start = std::exchange(start_, Clock::now());
    if (timings_ != nullptr) timings_->add(pass, start_ - start);
  }

  void restart() { start_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;

  Timings* timings_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace wheelaudit::driver
