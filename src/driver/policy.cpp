#include "driver/policy.hpp"

namespace wheelaudit::driver {

std::set<const Ignore*> apply_policy(const VerdictPolicy& policy, Result& result) {
  const auto& [ignores, strict, fail_on, baseline] = policy;
  for (FindingReport& finding : result.findings)
    if (strict && finding.flags.unchecked) finding.severity = Severity::warning;
  for (FindingReport& finding : result.findings)
    if (finding.severity == Severity::error && fail_on == FailOn::breakage && finding.impact &&
        (!is_breakage(*finding.impact) || finding.flags.inferred))
      finding.severity = Severity::warning;
  std::ranges::stable_sort(result.findings, {}, &FindingReport::severity);
  if (baseline != nullptr) baseline->mark(result);  // first, so that an ignore makes no entry stale
  std::set<const Ignore*> used;
  const auto is_ignored = [&](const FindingReport& finding) {
    bool matches = false;
    for (const Ignore& ignore : policy.ignores) {
      if (!ignore.matches(finding, result.path)) continue;
      used.insert(&ignore);
      matches = true;
    }
    return matches;
  };
  result.ignored = std::erase_if(result.findings, is_ignored);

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
