#include "wheelaudit/model/gpu_code.hpp"

#include <tuple>

namespace wheelaudit::inline model {

std::string driver_text(const Version& driver) {
  Strings parts = split_any(driver.text(), ".");
  for (std::string& part : parts)
    if (part.size() == 1) part.insert(0, "0");
  return join(parts, ".");
}

void sort_gpu_targets(Strings& targets) {
  const auto key = [](std::string_view target) {
    const int kind = target.starts_with("sm_") ? 0 : target.starts_with("compute_") ? 1 : 2;
    std::string_view number = before(target, ":").substr(before(target, "0123456789:").size());
    if (kind < 2) number = before(number, "af");
    return std::tuple(kind, number.size(), target);
  };
  sort_unique(targets);
  std::ranges::sort(targets, {}, key);
}

}  // namespace wheelaudit::inline model
