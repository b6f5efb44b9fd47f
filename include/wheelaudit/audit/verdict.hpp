// From findings to a verdict. This needs the result alone, and none of the input.
#pragma once

#include "wheelaudit/audit/ignore.hpp"

namespace wheelaudit {

// Drops what is ignored, and gives the input, each target and each distribution its verdict.
void settle_verdict(Result& result, const std::vector<Ignore>& ignores, bool strict);

}  // namespace wheelaudit
