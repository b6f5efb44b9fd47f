// The newest release of a project that works on every target. Its own requirements are not followed.
#pragma once

#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/install/index/index.hpp"
#include "wheelaudit/install/index/requirements_file.hpp"

namespace wheelaudit::driver {

struct Newest {
  bool applies = true;     // its marker may hold on some target
  std::string constraint;  // `name==version`; empty if no release works
};

// `tell` gets a line on each release that is passed over. Throws Failure if one could not be read, since that
// might have been the answer.
Newest find_newest(const Requirement& requirement, const install::RequirementsFiles& constraints,
                   const install::Index& index, const Setup& setup, Runner& runner,
                   const scan::PassedOver& tell);

}  // namespace wheelaudit::driver
