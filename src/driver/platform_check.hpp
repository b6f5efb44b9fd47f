// One installation on one platform: a system's loader, what Python makes of its answers, and the rules.
#pragma once

#include "driver/describe.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::driver {

using Against = rules::PlatformContext::Against;

class PlatformCheck {
 public:
  // This loads the binaries. What the arguments point to must outlive it. Throws LimitExceeded.
  PlatformCheck(const systems::System& system, const rules::InputContext& input, const rules::Needs& needs,
                std::shared_ptr<const analysis::Platform> platform, Against against,
                analysis::Impacts impacts = analysis::Impacts::wanted);

  const systems::System& system() const { return system_; }
  const rules::PlatformContext& context() const { return context_; }
  // Each finding has its impact. It adds what only a variant of the platform shows.
  Findings run_rules() const;

  const LoadsToDescribe& loads_to_describe() const;

 private:
  const systems::System& system_;
  std::shared_ptr<const analysis::Platform> platform_;
  std::unique_ptr<analysis::Loader> loader_;
  analysis::Reachability reach_;
  std::vector<analysis::DlopenCandidate> openings_;
  rules::PlatformContext context_;
  mutable std::optional<LoadsToDescribe> to_describe_;
};

}  // namespace wheelaudit::driver
