// What a rule of Linux's own sees. `on_linux` fits such a check into a Rule, and passes over other systems.
#pragma once

#include "wheelaudit/loader/opening.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/linux/loader/residents.hpp"
#include "wheelaudit/systems/linux/needs.hpp"

namespace wheelaudit {

struct LinuxTrial : InputContext {
  const LinuxNeeds& needs;
  const LinuxPlatform& platform;
  const LinuxLoadGraph& graph;
  const Reachability& reach;
  const std::vector<Opening>& openings;
  const SystemRules& system_rules;
  Trial::Against against;
};

// Among the input's own distributions.
inline Residents residents_of(const LinuxTrial& trial) {
  return find_linux_residents(std::array{Tenant{trial.graph, trial.reach}});
}

template <void (*check)(const LinuxTrial&, Findings&)>
void on_linux(const Trial& trial, Findings& out) {
  if (const auto* needs = dynamic_cast<const LinuxNeeds*>(&trial.needs))
    check({trial, *needs, dynamic_cast<const LinuxPlatform&>(trial.platform),
           dynamic_cast<const LinuxLoadGraph&>(trial.graph), trial.reach, trial.openings, trial.system_rules,
           trial.against},
          out);
}

template <void (*check)(const InputContext&, const LinuxNeeds&, Findings&)>
void on_linux(const InputContext& subject, const Needs& needs, Findings& out) {
  if (const auto* own = dynamic_cast<const LinuxNeeds*>(&needs)) check(subject, *own, out);
}

}  // namespace wheelaudit
