// What shows that one of a wheel's requirements will supply a library. Only those that apply on the platform
// count.
#pragma once

#include "wheelaudit/analysis/imports/provider.hpp"

namespace wheelaudit::analysis {

// The required projects that are named for a top folder of site-packages.
Strings projects_filling(const std::string& folder, const Package& wheel,
                         const packaging::MarkerValues& markers);

// Empty if nothing does.
std::optional<Provider> supply_by_requirement(const Installation& installation, const Package& wheel,
                                              python::Evidence& code, const packaging::MarkerValues& markers,
                                              const MissingLibrary& library);

// The command of the same name as a program, if another distribution's code runs for it. Empty if there is
// none.
std::string outside_launcher_of(const Tree& tree, python::Code& code, const packaging::MarkerValues& markers,
                                const File& program);

}  // namespace wheelaudit::analysis
