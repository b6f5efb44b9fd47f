// What a rule of Linux's own sees. `on_linux` fits such a check into a Rule, and passes over other systems.
#pragma once

#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/linux/needs.hpp"

namespace wheelaudit::systems {

struct LinuxContext : rules::InputContext {
  const LinuxNeeds& needs;
  const LinuxPlatform& platform;
  const LinuxLoadGraph& graph;
  const analysis::Reachability& reach;
  const std::vector<analysis::DlopenCandidate>& openings;
  const rules::SystemRules& system_rules;
  rules::PlatformContext::Against against;
};

template <void (*check)(const LinuxContext&, Findings&)>
void on_linux(const rules::PlatformContext& context, Findings& out) {
  if (const auto* needs = dynamic_cast<const LinuxNeeds*>(&context.needs))
    check({context, *needs, dynamic_cast<const LinuxPlatform&>(context.platform),
           dynamic_cast<const LinuxLoadGraph&>(context.graph), context.reach, context.openings,
           context.system_rules, context.against},
          out);
}

template <void (*check)(const rules::InputContext&, const LinuxNeeds&, Findings&)>
void on_linux(const rules::InputContext& input, const rules::Needs& needs, Findings& out) {
  if (const auto* own = dynamic_cast<const LinuxNeeds*>(&needs)) check(input, *own, out);
}

}  // namespace wheelaudit::systems
