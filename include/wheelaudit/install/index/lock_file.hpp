// Lock files name each file and its hash, so no index is asked.
#pragma once

#include "wheelaudit/install/index/fetcher.hpp"
#include "wheelaudit/install/pins.hpp"

namespace wheelaudit::install {

// Which parts of a lock file are installed.
struct LockChoices {
  Strings extras;
  Strings groups;
  bool no_default_groups = false;
};

// `uv.lock`, or `pylock*.toml`.
bool is_lock_file_name(std::string_view name);

// These throw Failure, naming the file and the line.
PinList read_pylock(const Document& document, const LockChoices& choices, Fetcher& fetcher);
PinList read_uv_lock(const Document& document, const LockChoices& choices, Fetcher& fetcher);

}  // namespace wheelaudit::install
