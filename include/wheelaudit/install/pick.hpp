// Which of a project's files pip takes (its CandidateEvaluator). It passes over those whose tags or
// Requires-Python do not fit, those that a requirement excludes, and pre-releases unless nothing else is left
// or a requirement names one. Of the rest it takes the newest version, then the best tag, then the highest
// build.
//
// Where the picks conflict, it goes back to an older release of what has the requirement. If that does not
// help, the newest releases stay, and `requirement-unmet` tells of the conflict.
#pragma once

#include "wheelaudit/install/target_environment.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::install {

struct Pick {
  const scan::WheelListing* wheel = nullptr;  // or an sdist, of which only the name is known
  Strings extras;                             // that other picks ask of it
  bool is_installable = true;  // if none of the project's files is, the nearest stands in, to fail
  Strings refused_versions;    // of the files that do not install
};

// By project, in normal form.
using Picks = std::map<std::string, Pick>;

// Each project of `wanted` gets a pick, unless it has no file there and markers say that it is for other
// machines. One of `spare` is picked only if another pick requires it, and `wanted` has no file of it.
Picks pick_wheels(std::span<const scan::WheelListing* const> wanted,
                  std::span<const scan::WheelListing> spare, const TargetEnvironment& environment);

}  // namespace wheelaudit::install
