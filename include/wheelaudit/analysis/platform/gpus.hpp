// This machine's GPUs, and the CUDA release that a distribution was built for.
#pragma once

#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::analysis {

std::vector<formats::GpuCard> find_gpus(const std::string& root);
Version find_gpu_driver(const std::string& root);

// From the CUDA libraries that the package needs or holds, its names and requirements, or else its GPU code.
// 0 if none shows.
unsigned cuda_major_of(const Tree& tree, const Package* package);

}  // namespace wheelaudit::analysis
