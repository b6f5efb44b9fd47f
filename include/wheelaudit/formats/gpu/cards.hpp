// Which code runs on which card, under which driver. docs/gpu.md states the rules and their sources.
#pragma once

#include "wheelaudit/base/answer.hpp"
#include "wheelaudit/model/gpu_code.hpp"

namespace wheelaudit::formats {

struct GpuCard {
  GpuContainer::Vendor vendor() const;
  std::string label() const;  // "A100 (sm_80)"

  std::string name;    // empty if only the target is known
  std::string target;  // sm_80, gfx90a:sramecc+:xnack-
};

// Takes a target or a card's name. Throws Failure, with suggestions.
GpuCard parse_gpu_card(std::string_view text);
// Finds a known card in a model string such as "NVIDIA A100-SXM4-80GB".
std::optional<GpuCard> find_card_in_model(std::string_view model);
// The known cards that some of `targets` runs on.
Strings cards_served(const Strings& targets);

Answer runs_on(std::string_view target, const GpuCard& card);
inline bool is_ptx(std::string_view target) { return target.starts_with("compute_"); }

// The oldest driver for a row of policies/gpu-drivers.tsv. A version past the table gets the last row's.
Version driver_for(std::string_view what, const Version& version);
Version driver_for(const GpuImage& image);

}  // namespace wheelaudit::formats
