// The cards and driver that /proc and /sys show under `root`, which is empty for this machine.
#pragma once

#include "wheelaudit/gpu/cards.hpp"

namespace wheelaudit {

std::vector<GpuCard> find_gpus(const std::string& root);
Version find_gpu_driver(const std::string& root);

}  // namespace wheelaudit
