// The search among the releases of one project, which are numbered from the newest.
//
// A fault comes with some release and lasts for a run of them. So from a release that fails, the search takes
// steps of 1, 2, 4 and so on towards the older ones until those faults are gone, and then bisects the last
// step. The release that it finds may have other faults, and then it goes on from there.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::driver {

using FaultNames = std::set<std::string>;

// The first release without faults, of those that are tried. `faults_of` is asked about each at most once.
// `installed` is the place of the release whose faults are known already, and which need not be among them:
// it is the first that is no newer than that.
std::optional<size_t> find_sound_release(size_t count, size_t installed, const FaultNames& known,
                                         const std::function<FaultNames(size_t)>& faults_of);

}  // namespace wheelaudit::driver
