// The cards and driver that /proc and /sys show under `root`, which is empty for this machine.
#pragma once

#include "wheelaudit/formats/gpu/cards.hpp"

namespace wheelaudit::analysis {

std::vector<formats::GpuCard> find_gpus(const std::string& root);
Version find_gpu_driver(const std::string& root);

}  // namespace wheelaudit::analysis
