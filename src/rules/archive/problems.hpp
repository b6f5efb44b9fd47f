#pragma once

#include "wheelaudit/model/tree.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// Turns the readers' problems of one kind into errors.
void report_problems(const Tree& tree, Problem::Kind kind, Findings& out);

}  // namespace wheelaudit::rules
