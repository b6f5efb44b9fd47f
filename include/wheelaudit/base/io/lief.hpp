#pragma once

#include <LIEF/logging.hpp>

#include <mutex>

namespace wheelaudit::inline base {

// Call before LIEF parses anything, or it writes its doubts to stderr.
inline void silence_lief() {
  static std::once_flag silenced;
  std::call_once(silenced, [] { LIEF::logging::disable(); });
}

}  // namespace wheelaudit::inline base
