#pragma once

#include "wheelaudit/platform/machine.hpp"

namespace wheelaudit {

struct TargetOptions {
  std::optional<Strings> library_path;
  std::string python_version;  // X.Y, or X.Yt for a free-threaded build
  bool find_python = true;     // worth the time only if there are wheels to judge
};

// What `--target` names: `host`, a profile, a sysroot folder or a distribution.
class Target {
 public:
  // Throws Failure, with a suggestion for a near miss.
  Target(const std::string& text, TargetOptions options);

  const std::string& name() const { return name_; }
  // A distribution takes the given architecture, unless it was named with one.
  std::shared_ptr<const Platform> platform(const Architecture* architecture, const FileSource& disk) const;

 private:
  void find_distribution_named(const std::string& text);

  std::string name_;
  TargetOptions options_;
  std::shared_ptr<const Platform> machine_;
  std::string distribution_;
  const Architecture* architecture_ = nullptr;
};

// Applies --python-version. Throws Failure if it is malformed.
void set_python_version(Platform& platform, const std::string& version);

// The newest manylinux or musllinux policy whose wheels load on all the platforms.
std::optional<Policy> newest_common_policy(const std::vector<std::shared_ptr<const Platform>>& platforms);

}  // namespace wheelaudit
