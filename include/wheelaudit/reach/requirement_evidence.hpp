// What shows that one of a wheel's requirements will supply a library. Only those that apply on the platform
// count.
#pragma once

#include "wheelaudit/reach/supply.hpp"

namespace wheelaudit {

// The required projects that are named for a top folder of site-packages.
Strings projects_filling(const std::string& folder, const Package& wheel, const MarkerValues& markers);

// Empty if nothing does.
std::optional<Supply> supply_by_requirement(const Surroundings& surroundings, python::Evidence& code,
                                            const MarkerValues& markers, const MissingLibrary& library);

// The command of the same name as a program, if another distribution's code runs for it. Empty if there is
// none.
std::string outside_launcher_of(const Tree& tree, const MarkerValues& markers, const File& program);

}  // namespace wheelaudit
