// The findings of an earlier run, which are not to fail again. A finding is the same if it is in the same
// project, for the same kind of machine, and has the same key.
#pragma once

#include <mutex>

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::driver {

class Baseline {
 public:
  explicit Baseline(const std::vector<Result>& earlier);

  // Marks the findings that it has. Threads may share it.
  void mark(Result& result);
  // The entries that have matched nothing so far, in a line each.
  Strings stale_entries() const;

 private:
  struct Entry {
    // Nothing about it has got worse, except perhaps its targets.
    bool covers(const FindingReport& later) const;

    FindingReport finding;
    std::string label;
    bool had_targets;
  };

  std::mutex mutex_;
  std::map<std::string, std::vector<Entry>> entries_;
  std::set<std::string_view> matched_keys_;
};

}  // namespace wheelaudit::driver
