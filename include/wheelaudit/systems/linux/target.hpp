#pragma once

#include "wheelaudit/systems/linux/platform/machine.hpp"
#include "wheelaudit/systems/linux/platform/policy.hpp"
#include "wheelaudit/systems/linux/system.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

// What `--target` names: `host`, a profile, a sysroot folder or a distribution.
class LinuxTarget final : public Target {
 public:
  // Throws Failure, with a suggestion for a near miss.
  LinuxTarget(const std::string& text, TargetOptions options);

  const System& system() const override { return linux_system(); }
  const std::string& name() const override { return name_; }
  TargetReport describe(const analysis::FileSource& disk) const override;
  std::shared_ptr<const analysis::Platform> platform_for(std::span<const PlatformTag> tags,
                                                         const analysis::FileSource& disk) const override;
  std::string fingerprint() const override;
  const analysis::FileSystem* live_files() const override;
  // A distribution takes the given architecture, unless it was named with one.
  std::shared_ptr<const LinuxPlatform> platform(const Architecture* architecture,
                                                const analysis::FileSource& disk) const;

 private:
  void find_distribution_named(const std::string& text);

  std::string name_;
  TargetOptions options_;
  std::shared_ptr<const Machine> machine_;
  std::string profile_digest_;
  std::string distribution_;
  const Architecture* architecture_ = nullptr;
};

// The newest manylinux or musllinux policy whose wheels load on all the platforms.
std::optional<Policy> newest_common_policy(
    const std::vector<std::shared_ptr<const LinuxPlatform>>& platforms);

}  // namespace wheelaudit::systems
