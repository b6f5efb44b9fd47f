// What a wheel needs so that it stands alone: libraries to bundle, and patches that connect them.
#pragma once

#include "wheelaudit/model/tree.hpp"
#include "wheelaudit/repair/patch.hpp"
#include "wheelaudit/systems/linux/platform/policy.hpp"

namespace wheelaudit::repair {

struct BundleOptions {
  std::string folder_suffix = ".libs";
  Strings exclude;
  std::optional<Strings> search_folders;  // in place of this machine's
  Strings extra_folders;                  // searched before those
  bool strip = false;
  bool clear_executable_stack = false;
  std::string patcher = "patchelf";
};

struct RepairPlan {
  std::map<std::string, Patch> patches;  // by member
  // Search paths without their unsafe entries. The wheel works without these patches.
  std::map<std::string, Patch> tidied;
  std::map<std::string, std::string> bundled;  // a new member, and the file of this machine that it copies
  std::map<std::string, std::string> moved_scripts;  // a new member, and the script that it was
  Strings remarks;                                   // choices that the user should hear of
  Strings excluded;  // names that --exclude matched by their path on this machine
};

// Libraries that `policy` promises are left to the system. Throws Failure if another cannot be found.
RepairPlan plan_repair(const Tree& tree, const std::optional<systems::Policy>& policy,
                       const BundleOptions& options);

}  // namespace wheelaudit::repair
