#include "systems/linux/tags.hpp"

#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::systems {

bool has_linux_policy(const PlatformTag& tag) {
  return tag.is_linux() && find_architecture(tag.architecture) != nullptr;
}

std::vector<PlatformTag> strictest_tags(const WheelName& name) {
  std::vector<PlatformTag> strictest;
  for (const PlatformTag& tag : name.platform_tags()) {
    if (!has_linux_policy(tag)) continue;
    const auto same = std::ranges::find_if(strictest, [&](const PlatformTag& other) {
      return other.libc == tag.libc && other.architecture == tag.architecture;
    });
    if (same == strictest.end())
      strictest.push_back(tag);
    else if (tag.libc_version < same->libc_version)
      *same = tag;
  }
  return strictest;
}

}  // namespace wheelaudit::systems
