// Environment markers: the condition after a requirement's semicolon, such as
// `python_version < "3.11" and extra == "gpu"` (the "Dependency specifiers" specification, once PEP 508).
#pragma once

#include "wheelaudit/base/answer.hpp"
#include "wheelaudit/model/package.hpp"

namespace wheelaudit::packaging {

// Values by the names that markers use. A variable that is left out is unknown.
using MarkerValues = std::map<std::string, std::string, std::less<>>;

// Variables that hold sets of names, which only lock files have: `extras` and `dependency_groups` in
// pylock.toml, and `extra` in uv.lock.
using MarkerSets = std::map<std::string, std::set<std::string>, std::less<>>;

// Throws Malformed for a marker that pip cannot parse, or cannot evaluate in a wheel's metadata.
Answer evaluate_marker(std::string_view marker, const MarkerValues& values, const MarkerSets& sets = {});
// The same, but of a Python that is known only as 3.12, any release may be meant. An empty marker holds.
Answer marker_holds(std::string_view marker, MarkerValues values, const MarkerSets& sets = {});

// A marker that holds where both do. Either may be empty.
std::string both_markers(const std::string& a, const std::string& b);

// Those that a tag settles.
MarkerValues markers_of(const PlatformTag& tag);
// Those that are the same wherever the wheel can be installed.
MarkerValues markers_of(const WheelName& wheel);

// Whether pip installs it for a project of which those extras are asked.
Answer applies(const Requirement& requirement, MarkerValues values, const Strings& extras);

// False if its marker rules it out. Which extras are asked for is not known.
bool may_apply(const Requirement& requirement, const MarkerValues& values);

}  // namespace wheelaudit::packaging
