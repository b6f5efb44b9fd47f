// A finding's key names its cause. Users' baselines hold it, so it survives a rewording, a new version of the
// wheel and a new bundling hash.
#pragma once

#include "wheelaudit/model/finding.hpp"

namespace wheelaudit::report {

// The path without what a new release changes in it: versions, bundling hashes and the tag of a Python.
std::string steady_path(const std::string& path);

std::string key_of(std::string_view rule, const Cause& cause, const std::string& member);

// Its own, unless release 0.1 or 0.2 saved it without one. Then its message tells what the key would be.
std::string key_of(const FindingReport& finding);

}  // namespace wheelaudit::report
