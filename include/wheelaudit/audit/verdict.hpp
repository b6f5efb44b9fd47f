// From findings to a verdict. This needs the result alone, and none of the input.
#pragma once

#include "wheelaudit/audit/baseline.hpp"
#include "wheelaudit/audit/ignore.hpp"

namespace wheelaudit {

// Throws Failure.
FailOn parse_fail_on(const std::string& text);

// Drops what is ignored, makes a warning of each error that `fail_on` lets pass, and gives the input, each
// target and each distribution its verdict. What the baseline has does not fail.
void settle_verdict(Result& result, const std::vector<Ignore>& ignores, bool strict,
                    FailOn fail_on = FailOn::promise, Baseline* baseline = nullptr);

}  // namespace wheelaudit
