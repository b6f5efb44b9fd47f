// The files of one project that are uploaded together, as far as their lists and metadata tell.
#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/scan/sdist.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::rules {

struct ReleaseFile {
  ReleaseFile() = default;
  // `members` are the names of all that the wheel holds.
  ReleaseFile(const scan::WheelListing& wheel, const Strings& members);
  explicit ReleaseFile(const scan::Sdist& sdist);

  bool is_wheel() const { return !name.platforms.empty(); }

  std::string file_name;
  WheelName name;       // an sdist has only the project and the version
  std::string systems;  // on which a wheel installs, as one text
  // Each is absent if it could not be read, or if an sdist leaves it to the build.
  std::optional<std::vector<Requirement>> requirements;
  std::optional<std::string> requires_python;

  bool is_listed = false;
  // Modules, by their full names.
  std::set<std::string> sources;
  std::set<std::string> extensions;
  bool has_libraries = false;
};

// For each file of a release, its findings.
using ReleaseFindings = std::map<const ReleaseFile*, std::vector<Finding>>;

// These compare files of one version.
void compare_modules(const std::vector<const ReleaseFile*>& files, ReleaseFindings& out);
void compare_requirements(const std::vector<const ReleaseFile*>& files, ReleaseFindings& out);

}  // namespace wheelaudit::rules
