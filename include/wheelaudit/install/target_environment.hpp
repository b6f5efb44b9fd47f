// Where a stack is installed: one Python on one kind of machine. A named target says neither which CPU nor
// which Python, and without a target nothing is said at all. The wheels' own tags then tell what is meant.
#pragma once

#include "wheelaudit/analysis/platform/platform.hpp"

namespace wheelaudit::install {

struct TargetEnvironment {
  // "Python 3.12 on x86_64".
  std::string title() const;
  // An unknown Python meets any.
  bool admits(const std::string& requires_python) const;

  Strings platform_tags;  // that pip takes there, best first
  python::PythonInstallation python;
  packaging::MarkerValues markers;
};

// What markers say of a Python, as far as it is known.
packaging::MarkerValues markers_of(const python::PythonInstallation& python);

// One tag for each kind of machine that the wheels are for.
std::vector<PlatformTag> machines_of(std::span<const WheelName* const> wheels);

// Each gives one target environment for a known Python, and otherwise one for each Python that a wheel is
// built for.
std::vector<TargetEnvironment> environments_on(const analysis::Platform& platform,
                                               std::span<const WheelName* const> wheels);
// On every kind of machine, in a release that is new enough for all the wheels.
std::vector<TargetEnvironment> environments_anywhere(const python::PythonInstallation& python,
                                                     std::span<const WheelName* const> wheels);

}  // namespace wheelaudit::install
