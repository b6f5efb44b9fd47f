// Judging gives the findings and facts of one input. They depend on its content, its siblings and the
// criteria, and not on what the user ignores or lets fail. That is verdict.hpp's part.
#pragma once

#include "wheelaudit/loader/surroundings.hpp"
#include "wheelaudit/model/result.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/scan/pool.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

struct Criteria {
  RuleSettings rules;
  std::vector<const Target*> targets;
  std::vector<const Plat*> plats;
  PlatformOptions tag_options;  // for the platforms of tags
  bool tag_binds = true;        // if not, a fault that only the tag shows breaks no more than a promise
  bool describe = true;         // fill in the result's binaries
};

struct Judged {
  Result result;  // all its verdicts are still `pass`
  std::vector<const Plat*> plats_applied;
};

Judged judge(const Surroundings& surroundings, const Criteria& criteria, Pool& pool);

}  // namespace wheelaudit
