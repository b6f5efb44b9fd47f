// From all that a user names to inputs and pins: paths, addresses, lock files and requirements files.
#pragma once

#include "wheelaudit/install/index/lock_file.hpp"
#include "wheelaudit/scan/arguments.hpp"

namespace wheelaudit::install {

// An address, or a lock file that is there.
bool leads_to_network(const std::string& argument);

struct NamedInputs {
  // What cannot be read becomes an input with an error, so that the rest is still audited.
  void add_paths(const Strings& arguments);
  // They make one list together, as they do for pip.
  void add_requirements(const Strings& files);
  // Without --stack or --upload, the wheels of a release speak for it.
  void drop_sdists_with_wheels();

  Fetcher& fetcher;
  scan::PassedOver passed_over;
  LockChoices choices;
  scan::Sdists sdists;

  std::vector<scan::Input> inputs;
  std::vector<PinList> lists;
};

}  // namespace wheelaudit::install
