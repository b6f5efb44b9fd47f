// What the two rules on cards and drivers share.
#pragma once

#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// The GPU code of one package that a card could run. Static archives and object files are left out.
struct PackageGpuCode {
  const Package* package;
  std::vector<const File*> files;
};

struct GpuSetting {
  std::vector<formats::GpuCard> cards;
  Version driver;
};

using GpuCheck = void (*)(const Tree&, const PackageGpuCode&, const GpuSetting&, Findings&);

// Without targets, the options give the cards and driver. On a target they override the profile's.
void check_gpu_options(const InputContext& input, GpuCheck check, Findings& out);
void check_gpu_target(const PlatformContext& context, GpuCheck check, Findings& out);

}  // namespace wheelaudit::rules
