// A finding's key names its cause. Users' baselines hold it, so it survives a rewording, a new version of the
// wheel and a new bundling hash.
#pragma once

#include "wheelaudit/model/finding.hpp"

namespace wheelaudit::report {

std::string key_of(std::string_view rule, const Cause& cause, const std::string& member);

// Its own, unless release 0.1 or 0.2 saved it without one. Then its message tells what the key would be.
std::string key_of(const FindingReport& finding);

}  // namespace wheelaudit::report
