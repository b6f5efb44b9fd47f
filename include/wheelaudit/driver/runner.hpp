// Runs the jobs of a plan. The cache wraps a job's passes, and the policy then gives the verdict.
#pragma once

#include "wheelaudit/driver/cache/audit_cache.hpp"
#include "wheelaudit/driver/checked_stacks.hpp"
#include "wheelaudit/driver/releases.hpp"

namespace wheelaudit::driver {

class Runner {
 public:
  // Reads what the jobs of the shard have in common: the stacks, and the files of each release. Throws
  // Failure.
  Runner(const Setup& setup, const Plan& plan, const Shard& shard = {});

  // The jobs of the shard, several at a time. The sink gets their results in order.
  Leftovers run_all(const std::function<void(Result)>& sink);
  // It need not be one of the plan's. An input that cannot be read gives a result too.
  Result run(const Job& job);
  // The same, but it throws what stops the audit.
  Result run_or_throw(const Job& job);

  size_t results_from_cache() const { return cache_ ? cache_->results_found() : 0; }

 private:
  Analysis analyze(const Job& job);
  Analysis run_passes(const Job& job);

  const Setup& setup_;
  const Plan& plan_;
  std::vector<const Job*> jobs_;
  std::optional<AuditCache> cache_;
  std::optional<CheckedStacks> stacks_;
  bool may_cache_stacks_ = false;
  std::optional<const Releases> releases_;
  std::mutex mutex_;  // for what follows
  std::set<const Ignore*> used_ignores_;
  std::set<const systems::Plat*> used_plats_;
};

// The whole audit of a wheel that is read already.
Result audit_tree(const RunSettings& settings, const Tree& tree, const std::string& path,
                  scan::ScanContext& context, bool describe);

}  // namespace wheelaudit::driver
