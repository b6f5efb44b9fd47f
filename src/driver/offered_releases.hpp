// The releases of one project on an index, and which of them an installer would pass over unread.
#pragma once

#include "wheelaudit/install/index/index.hpp"
#include "wheelaudit/install/index/requirements_file.hpp"

namespace wheelaudit::driver {

struct OfferedRelease {
  std::string version;
  std::vector<install::OfferedFile> files;  // a yanked one only if the requirement pins it
  std::string obstacle;                     // why installers pass it over, if they do
};

// Adds pip's own constraints on the project. One counts if it may hold under any of the markers. Throws
// Failure.
void add_constraints(Requirement& requirement, const install::RequirementsFiles& constraints,
                     std::span<const packaging::MarkerValues> markers, const scan::PassedOver& tell);

// Those that meet the requirement, newest first. Pre-releases are taken if `installs` is true of no other's
// files. Throws Failure.
std::vector<OfferedRelease> offered_releases(
    const install::Index& index, const Requirement& requirement,
    const std::function<bool(std::span<const install::OfferedFile>)>& installs);

// `name==version`, for one of those releases.
std::string pin_for(const std::string& project, const OfferedRelease& release,
                    std::span<const OfferedRelease> all);

}  // namespace wheelaudit::driver
