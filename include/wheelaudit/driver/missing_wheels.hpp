// The results for projects that give no wheel to audit. They have no verdict yet.
#pragma once

#include "wheelaudit/install/selection.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::driver {

class MissingWheelResults {
 public:
  // The target is null if there is none.
  void add(const install::MissingWheel& missing, const systems::Target* target);
  void add_sdist(const scan::Input& sdist, const std::string& environment, const systems::Target* target);
  // Null for any other input.
  const Result* find(const std::string& path) const;

 private:
  std::map<std::string, Result> by_path_;
};

inline InputKind kind_of(const install::MissingWheel& missing) {
  return missing.is_built() || missing.cause == install::MissingWheel::Cause::wrong_hash ? InputKind::sdist
                                                                                         : InputKind::wheel;
}

}  // namespace wheelaudit::driver
