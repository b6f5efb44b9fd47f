#include "driver/policy.hpp"

namespace wheelaudit::driver {

std::set<const Ignore*> apply_policy(const VerdictPolicy& policy, Result& result) {
  const auto& [ignores, strict, fail_on, baseline] = policy;
  for (FindingReport& finding : result.findings) {
    const bool may_not_break = finding.impact && (!is_breakage(*finding.impact) || finding.flags.inferred);
    const bool is_let_off =
        finding.severity == Severity::error && fail_on == FailOn::breakage && may_not_break;
    if (is_let_off || (strict && finding.flags.unchecked)) finding.severity = Severity::warning;
  }
  std::ranges::stable_sort(result.findings, {}, &FindingReport::severity);
  if (baseline != nullptr) baseline->mark(result);  // first, so that an ignore makes no entry stale
  std::set<const Ignore*> used;
  for (const Ignore& ignore : ignores)
    for (const FindingReport& finding : result.findings)
      if (ignore.matches(finding, result.path)) used.insert(&ignore);
  result.ignored = std::erase_if(result.findings, [&](const FindingReport& finding) {
    return std::ranges::any_of(used, [&](const Ignore* each) { return each->matches(finding, result.path); });
  });

  bool failed = false;
  std::set<std::string> failed_targets;
  std::set<std::string> failed_distributions;
  for (const FindingReport& finding : result.findings) {
    if (finding.is_baselined || finding.severity == Severity::note ||
        (finding.severity == Severity::warning && !strict))
      continue;
    failed = true;
    failed_targets.insert(finding.targets.begin(), finding.targets.end());
    failed_distributions.insert(finding.distribution);
  }

  const Verdict at_best = !result.error.empty()                ? Verdict::error
                          : result.verdict == Verdict::unknown ? Verdict::unknown
                                                               : Verdict::pass;
  result.verdict = failed && result.error.empty() ? Verdict::fail : at_best;
  for (auto& [target, verdict] : result.targets)
    verdict = failed_targets.contains(target) ? Verdict::fail : at_best;
  for (DistributionReport& distribution : result.distributions)
    distribution.verdict = failed_distributions.contains(distribution.name) ? Verdict::fail : Verdict::pass;
  return used;
}

}  // namespace wheelaudit::driver
