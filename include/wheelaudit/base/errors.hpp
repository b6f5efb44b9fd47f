#pragma once

#include <stdexcept>

namespace wheelaudit::inline base {

// An input breaks its format. The reader's caller records it as a problem and the audit goes on.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An input is past one of the limits in limits.hpp.
struct LimitExceeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The job cannot be done: bad usage, or a path that cannot be read or written. Exit status 2.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace wheelaudit::inline base
