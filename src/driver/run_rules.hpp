#pragma once

#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

inline Finding limit_finding(Text message) {
  return {.cause = past_limit(message), .rule = "limit-exceeded"};
}

inline void add_findings_of(std::string_view rule, Findings found, Findings& all) {
  if (found.size() > limits::findings) {
    found.resize(limits::findings);
    all.push_back(limit_finding(fmt::format("it has more than {} findings of {}", limits::findings, rule)));
  }
  for (Finding& finding : found) {
    if (finding.rule.empty()) finding.rule = rule;
    all.push_back(std::move(finding));
  }
}

// Runs one kind of check of every rule that has it.
template <class Check, class... Facts>
Findings run_rules(Check rules::Rule::* check, const Facts&... facts) {
  Findings all;
  for (const rules::Rule* rule : systems::all_rules()) {
    if (rule->*check == nullptr) continue;
    Findings found;
    (rule->*check)(facts..., found);
    add_findings_of(rule->id, std::move(found), all);
  }
  return all;
}

// The shared checks, and then the system's own.
inline Findings run_platform_rules(const rules::PlatformContext& context) {
  Findings all = run_rules(&rules::Rule::check_platform, context);
  append(all, run_rules(&rules::Rule::check_wheel, context));
  for (const rules::SystemRules::Check& check : context.system_rules.checks()) {
    Findings found;
    check.run(context, found);
    add_findings_of(check.rule, std::move(found), all);
  }
  return all;
}

inline Findings with_impact(Findings findings, const rules::PlatformContext* context) {
  for (Finding& finding : findings)
    rules::assign_impact(*systems::rule_named(finding.rule), context, finding);
  return findings;
}

}  // namespace wheelaudit::driver
