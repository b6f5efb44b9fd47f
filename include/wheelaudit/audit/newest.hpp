// The newest release of a project that works on every target. Its own requirements are not followed.
#pragma once

#include "wheelaudit/audit/runner.hpp"
#include "wheelaudit/index/index.hpp"
#include "wheelaudit/index/requirements_file.hpp"

namespace wheelaudit {

struct Newest {
  bool applies = true;     // its marker may hold on some target
  std::string constraint;  // `name==version`; empty if no release works
};

// `tell` gets a line on each release that is passed over. Throws Failure if one could not be read, since that
// might have been the answer.
Newest find_newest(const Requirement& requirement, const RequirementsFiles& constraints, const Index& index,
                   const Setup& setup, Runner& runner, const PassedOver& tell);

}  // namespace wheelaudit
