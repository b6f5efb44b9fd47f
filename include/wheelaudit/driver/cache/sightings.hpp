// An audit against this machine, a sysroot or --library-path depends on each path that the loader's model
// looked at. The audits of a run share their answers, so a result is taken to depend on all that the run has
// looked at so far. That record grows in links, each of which names the one before it, so no result has to
// repeat it.
#pragma once

#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/driver/cache/store.hpp"

namespace wheelaudit::driver {

// Threads may share it.
class Sightings {
 public:
  Sightings(Store& store, std::vector<const analysis::FileSystem*> disks);

  // Stores what is new, and returns the key of the last link. Nothing if a later run could not tell a change.
  std::optional<std::string> record();
  // Whether each path of that link, and of those before it, is still as it was.
  bool still_hold(const std::string& link);

 private:
  Store& store_;
  std::vector<const analysis::FileSystem*> disks_;
  std::mutex mutex_;
  std::vector<size_t> recorded_;  // how many of each disk's
  std::string last_;
  bool is_settled_ = true;
  std::map<std::string, bool> checked_{{"", true}};
};

}  // namespace wheelaudit::driver
