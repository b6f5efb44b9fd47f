// Runs audits on all threads and delivers their results in order, with bounded memory.
#pragma once

#include "wheelaudit/base/pool.hpp"
#include "wheelaudit/model/result.hpp"

namespace wheelaudit::driver {

struct Audits {
  size_t count;
  std::function<std::uint64_t(size_t)> size_of;  // the input, in bytes
  std::function<Result(size_t)> run;
};

// `sink` is called by one thread at a time.
void run_in_order(const Audits& audits, Pool& pool, const std::function<void(Result)>& sink);

}  // namespace wheelaudit::driver
