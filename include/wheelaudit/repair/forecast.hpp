#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/repair/plan.hpp"
#include "wheelaudit/scan/content.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::repair {

// Follows the plan of `repair` in memory, so it writes nothing and needs no patchelf. None for a wheel
// without Linux binaries, or one that cannot be read.
std::optional<RepairForecast> forecast_repair(const scan::Input& wheel, const std::string& plat,
                                              const BundleOptions& options, scan::ScanContext& context);

}  // namespace wheelaudit::repair
