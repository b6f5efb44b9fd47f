#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Fills in the facts that `show`, `diff` and the fuller formats need, as they are on one platform.
// Without a platform, only each file's own facts.
void describe_binaries(const Subject& subject, const Platform* platform, const Resolution& resolution,
                       Result& result);

// The GPU targets of a whole tree. Static archives count, since they are listed and not judged.
Strings gpu_targets_of(const Tree& tree);

}  // namespace wheelaudit
