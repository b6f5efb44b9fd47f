// The results for projects that give no wheel to audit. They have no verdict yet.
#pragma once

#include "wheelaudit/stack/selection.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

class GapResults {
 public:
  // The target is null if there is none.
  void add(const WheelGap& gap, const Target* target);
  void add_sdist(const Input& sdist, const std::string& destination, const Target* target);
  // Null for any other input.
  const Result* find(const std::string& path) const;

 private:
  std::map<std::string, Result> by_path_;
};

inline InputKind kind_of(const WheelGap& gap) {
  return gap.is_built() || gap.cause == WheelGap::Cause::wrong_hash ? InputKind::sdist : InputKind::wheel;
}

}  // namespace wheelaudit
