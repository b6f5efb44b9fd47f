// Which wheels pip accepts. It lists the tags that its Python supports (packaging.tags), and takes a wheel
// that has one of them, letter for letter.
#pragma once

#include "wheelaudit/analysis/platform/platform.hpp"

namespace wheelaudit::analysis {

// The place of a wheel's best tag in pip's list, where less is better. Empty if pip refuses the wheel. The
// platform tags are those of the machine, best first. An unknown Python stands for any.
using TagRank = std::array<size_t, 3>;
constexpr TagRank rank_of_sdist{SIZE_MAX};
std::optional<TagRank> rank_tags(const WheelName& wheel, const python::PythonInstallation& python,
                                 const Strings& platforms);

// A Python that would take the two tags if any does.
python::PythonInstallation python_for(const std::string& interpreter, const std::string& abi);

enum class PipRefusal : std::uint8_t {
  none,
  tag_too_old,
  no_such_machine,  // pip's lists do not go back that far
  no_such_python,
  other_machine,
  turned_off,  // by the Python's _manylinux module
  other_python,
};

// Why pip would refuse the wheel's tags on every machine and Python.
PipRefusal pip_refusal_anywhere(const WheelName& wheel);
// Why pip would refuse them there. An unknown Python stands for any.
PipRefusal pip_refusal_on(const WheelName& wheel, const Platform& platform);

}  // namespace wheelaudit::analysis
