#include "wheelaudit/driver/timings.hpp"

namespace wheelaudit::driver {

void Timings::add(std::string_view pass, std::chrono::duration<double> time) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(passes_, pass, &Pass::name);
  Pass& total = known != passes_.end() ? *known : passes_.emplace_back(pass);
  ++total.runs;
  total.seconds += time.count();
}

Strings Timings::lines() const {
  Strings lines;
  for (const auto& [name, runs, seconds] : passes_)
    lines.push_back(fmt::format("{:<9}{:9.3f} s in {}", name, seconds, counted(runs, "run")));
  return lines;
}

}  // namespace wheelaudit::driver
