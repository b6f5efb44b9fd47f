#pragma once

#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::driver {

// The siblings that have been read. The latest few are kept, and so is any that had to be read a second time.
// So none is read more than twice, and one that serves a single wheel does not stay. Threads may share it.
class SiblingTrees {
 public:
  explicit SiblingTrees(scan::ScanContext& context) : context_(context) {}

  std::shared_ptr<const Tree> of(const scan::Input& wheel);

 private:
  struct Slot {
    std::mutex reading;
    std::weak_ptr<const Tree> tree;
    bool was_read = false;
  };

  scan::ScanContext& context_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;  // by path
  std::deque<std::shared_ptr<const Tree>> latest_;
  std::vector<std::shared_ptr<const Tree>> read_twice_;
};

}  // namespace wheelaudit::driver
