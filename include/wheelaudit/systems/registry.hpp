// The lists of all systems and all rules. The audit, the reports and `diff` reach them only through here.
#pragma once

#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

std::span<const System* const> all_systems();

// These throw Failure, with a suggestion for a near miss.
std::unique_ptr<const Target> open_target(const std::string& text, const TargetOptions& options);
std::unique_ptr<const Plat> parse_plat(const std::string& text);

// In the order in which reports list them.
std::span<const rules::Rule* const> all_rules();
// Throws Failure, with a suggestion.
const rules::Rule& find_rule(std::string_view id);
// Null for a rule of a later release, which saved results may name.
const rules::Rule* rule_named(std::string_view id);

}  // namespace wheelaudit::systems
