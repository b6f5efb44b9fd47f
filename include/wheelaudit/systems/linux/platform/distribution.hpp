// Linux distributions, by the versions that each supplies.
#pragma once

#include "wheelaudit/systems/linux/platform/platform.hpp"
#include "wheelaudit/systems/linux/platform/policy.hpp"

namespace wheelaudit::systems {

struct Distribution {
  // The policy whose library list it is taken to supply, with its own versions as the limits.
  Policy as_policy() const;
  // "RHEL 8".
  std::string title() const;
  bool is_well_known() const;
  const Version& glibc() const { return limits.highest[0]; }

  std::string name;
  const Architecture* architecture;
  VersionLimits limits;
};

const std::vector<Distribution>& distributions();
// The table's name for one that people use, such as `rhel-7` for `centos-7.9`. Empty if it is unknown.
std::string canonical_distribution(std::string_view name);
// The end of a sentence on an unknown name, or nothing. It never takes one major release for another.
std::string suggest_distribution(std::string_view name);
// Null if the distribution has no build for the architecture.
const Distribution* find_distribution(std::string_view canonical_name, const Architecture* architecture);
// A name of the table, and its aliases.
Strings spellings_of(const std::string& name);
struct ShippedKernel {
  std::string system;  // "RHEL 7"
  Version version;
  bool is_the_only_one = false;
};
// The kernel of a machine or a named distribution, or the oldest among the well-known ones that a tag covers.
// Only systems whose loader reads ABI notes count.
std::optional<ShippedKernel> oldest_kernel(const LinuxPlatform& platform);

// Every name of the table, and each alias.
Strings distribution_names();

}  // namespace wheelaudit::systems
