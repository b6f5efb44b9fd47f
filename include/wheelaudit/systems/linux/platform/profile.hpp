// A host profile: what the loader of one machine can find, in a file. docs/formats.md describes it.
#pragma once

#include "wheelaudit/systems/linux/platform/machine.hpp"

namespace wheelaudit::systems {

constexpr int profile_schema = 1;

// Inspects a machine and returns its profile. Without a name, it takes the host name or the root's.
std::string capture_profile(MachineRequest request, const std::string& name);

// All that is known of a machine but its files.
std::string fingerprint_of(const Machine& machine);

// Throws Failure, naming `what`, if the text is no profile or is from a newer schema.
std::unique_ptr<Machine> parse_profile(std::string_view text, const std::string& what);

}  // namespace wheelaudit::systems
