// Runs jobs on all threads and delivers their results in order, with bounded memory.
#pragma once

#include "wheelaudit/driver/plan.hpp"

namespace wheelaudit::driver {

// `sink` is called by one thread at a time.
void run_in_order(std::span<const Job* const> jobs, const std::function<Result(const Job&)>& run, Pool& pool,
                  const std::function<void(Result)>& sink);

}  // namespace wheelaudit::driver
