// Lock files name each file and its hash, so no index is asked.
#pragma once

#include "wheelaudit/index/fetcher.hpp"
#include "wheelaudit/stack/pins.hpp"

namespace wheelaudit {

// What is installed beyond a lock file's default.
struct LockChoices {
  Strings extras;
  Strings groups;
};

// `uv.lock`, or `pylock*.toml`.
bool is_lock_file_name(std::string_view name);

// These throw Failure, naming the file and the line.
PinList read_pylock(const Document& document, const LockChoices& choices, Fetcher& fetcher);
PinList read_uv_lock(const Document& document, const LockChoices& choices, Fetcher& fetcher);

}  // namespace wheelaudit
