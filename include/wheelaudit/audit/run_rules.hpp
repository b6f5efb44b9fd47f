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

inline Findings weighed(Findings findings, const Trial* trial) {
  for (Finding& finding : findings) weigh(*rule_of(finding), trial, finding);
  return findings;
}

}  // namespace wheelaudit
