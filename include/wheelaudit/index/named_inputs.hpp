// From all that a user names to inputs and pins: paths, addresses, lock files and requirements files.
#pragma once

#include "wheelaudit/index/lock_file.hpp"
#include "wheelaudit/scan/arguments.hpp"

namespace wheelaudit {

struct NamedInputs {
  // What cannot be read becomes an input with an error, so that the rest is still audited.
  void add_paths(const Strings& arguments, Sdists sdists = Sdists::pass_over);
  // They make one list together, as they do for pip.
  void add_requirements(const Strings& files);

  Fetcher& fetcher;
  PassedOver passed_over;
  LockChoices choices;

  std::vector<Input> inputs;
  std::vector<PinList> lists;
};

}  // namespace wheelaudit
