#pragma once

#include "wheelaudit/base/version.hpp"

namespace wheelaudit::inline model {

// One piece of device code.
struct GpuImage {
  std::string target;  // sm_90a, compute_90 for PTX, gfx90a:xnack-
  Version ptx_isa;
  bool zstd = false;
  bool is_from_cuda_13 = false;  // or a later one; known only of a cubin for a card before Blackwell

  auto operator<=>(const GpuImage&) const = default;
};

// A fat binary or offload bundle: the runtime picks one of its images for the card.
struct GpuContainer {
  enum class Vendor : std::uint8_t { nvidia, amd };

  Vendor vendor = Vendor::nvidia;
  std::vector<GpuImage> images;
  bool partly_unreadable = false;
  bool has_lto = false;  // input for the device linker

  auto operator<=>(const GpuContainer&) const = default;
};

// The GPU code of one file. Containers with the same images are kept once, with a count.
struct GpuCode {
  struct Group {
    GpuContainer container;
    std::uint64_t count = 0;
  };

  std::vector<Group> groups;
  std::uint64_t link_inputs = 0;  // containers that only a linker reads
  std::string unreadable;         // why some targets are unknown
};

// As NVIDIA spells it: 535.104.05.
std::string driver_text(const Version& driver);

// Sorts as people read: sm_75 before sm_100, then PTX, then AMD.
void sort_gpu_targets(Strings& targets);

}  // namespace wheelaudit::inline model
