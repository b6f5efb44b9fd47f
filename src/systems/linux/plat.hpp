#pragma once

#include "wheelaudit/systems/linux/system.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

class LinuxPlat final : public Plat {
 public:
  // Throws Failure, with a suggestion for a near miss.
  explicit LinuxPlat(const std::string& text);

  const System& system() const override { return linux_system(); }
  std::optional<PlatformTag> in_place_of(const PlatformTag& own) const override;
  Failure unused() const override;

 private:
  PlatformTag tag_;
};

}  // namespace wheelaudit::systems
