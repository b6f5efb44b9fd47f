// The pins that make a broken installation import.
//
// It takes one fault at a time, and seeks the newest release of its culprit that mends it and that the other
// requirements allow. Failing that, it tries the project in which the fault is found. It is no resolver: it
// never adds a project, and leaves that to whoever locks again.
#pragma once

#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/install/index/index.hpp"
#include "wheelaudit/install/index/requirements_file.hpp"

namespace wheelaudit::driver {

struct Constraints {
  std::map<std::string, std::string> pins;  // `name==version`, by project
  std::string install_command;              // for an environment
  bool is_whole = true;                     // no error is left
  bool needs_locking = false;               // a pinned release requires what is not there
};

struct ConstrainOptions {
  const install::RequirementsFiles& pips_constraints;
  const install::Index& index;
  scan::PassedOver tell;         // what each pin mends, and what is left
  scan::PassedOver tell_trials;  // each release that is tried
};

// The plan has either one environment, or stacks. Throws Failure if an input or a release could not be had.
Constraints find_constraints(const Setup& setup, Plan& plan, const ConstrainOptions& options);

}  // namespace wheelaudit::driver
