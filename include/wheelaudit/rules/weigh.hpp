// Gives each finding its impact, unless its check has done so.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Whether it takes a trial to tell: the impact is that of losing the finding's member.
bool depends_on_member(const Rule& rule, const Finding& finding);

// Without a trial, a member is taken to be imported.
void assign_impact(const Rule& rule, const Trial* trial, Finding& finding);

}  // namespace wheelaudit
