#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

const SystemRules& linux_rules();

}  // namespace wheelaudit
