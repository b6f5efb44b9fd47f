// Gives each finding its impact, unless its check has done so.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// Whether it takes loading to tell: the impact is that of losing the finding's member.
bool depends_on_member(const Rule& rule, const Finding& finding);

// Without a platform, a member is taken to be imported.
void assign_impact(const Rule& rule, const PlatformContext* context, Finding& finding);

}  // namespace wheelaudit::rules
