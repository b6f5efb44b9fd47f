#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/repair/plan.hpp"
#include "wheelaudit/scan/content.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit {

// Follows the plan of `repair` in memory, so it writes nothing and needs no patchelf. None for a wheel
// without Linux binaries, or one that cannot be read.
std::optional<RepairForecast> forecast_repair(const Input& wheel, const std::string& plat,
                                              const BundleOptions& options, ScanContext& context);

}  // namespace wheelaudit
