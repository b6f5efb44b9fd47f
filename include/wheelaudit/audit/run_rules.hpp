#pragma once

#include "wheelaudit/rules/weigh.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

// Runs one kind of check of every rule that has it.
template <class Check, class... Facts>
Findings run_rules(Check Rule::* check, const Facts&... facts) {
  Findings all;
  for (const Rule* rule : all_rules()) {
    if (rule->*check == nullptr) continue;
    Findings found;
    (rule->*check)(facts..., found);
    for (Finding& finding : found) all.emplace_back(std::move(finding)).rule = rule->id;
  }
  return all;
}

// The shared checks, and then the system's own.
inline Findings run_trial(const Trial& trial) {
  Findings all = run_rules(&Rule::check_platform, trial);
  for (const SystemRules::Check& check : trial.system_rules.checks()) {
    Findings found;
    check.run(trial, found);
    for (Finding& finding : found) all.emplace_back(std::move(finding)).rule = check.rule;
  }
  return all;
}

inline Findings weighed(Findings findings, const Trial* trial) {
  for (Finding& finding : findings) weigh(*rule_of(finding), trial, finding);
  return findings;
}

}  // namespace wheelaudit
