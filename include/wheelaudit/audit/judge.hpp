// Judging gives the findings and facts of one input. They depend on its content, its siblings and the
// criteria, and not on ignores, the baseline or --strict. Those are verdict.hpp's part.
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
  bool for_installer = false;   // help speaks to whoever installs, and not to whoever builds
  bool describe = true;         // fill in the result's binaries
};

struct Judged {
  Result result;  // all its verdicts are still `pass`
  std::vector<const Plat*> plats_applied;
};

// What comes with an input on one target.
struct Company {
  const Surroundings* surroundings;
  std::vector<const Stack*> stacks;
};

// There is a company for each of the criteria's targets, which may repeat, or else one. The first also serves
// the tags.
Judged judge(std::span<const Company> companies, const Criteria& criteria, Pool& pool);

}  // namespace wheelaudit
