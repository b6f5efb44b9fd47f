#include "wheelaudit/audit/verdict.hpp"

#include <set>

#include "wheelaudit/model/errors.hpp"

namespace wheelaudit {

FailOn parse_fail_on(const std::string& text) {
  if (text != "promise" && text != "breakage")
    throw Failure(fmt::format("fail-on takes promise or breakage, not '{}'", text));
  return text == "promise" ? FailOn::promise : FailOn::breakage;
}

void settle_verdict(Result& result, const std::vector<Ignore>& ignores, bool strict, FailOn fail_on,
                    Baseline* baseline) {
  for (Finding& finding : result.findings)
    if (strict && finding.is_unchecked()) finding.severity = Severity::warning;
  for (Finding& finding : result.findings)
    if (finding.severity == Severity::error && fail_on == FailOn::breakage && finding.impact &&
        (!is_breakage(*finding.impact) || finding.is_inferred()))
      finding.severity = Severity::warning;
  std::ranges::stable_sort(result.findings, {}, &Finding::severity);
  if (baseline != nullptr) baseline->mark(result);  // first, so that an ignore makes no entry stale
  result.ignored = std::erase_if(result.findings, [&](const Finding& finding) {
    return std::ranges::any_of(ignores,
                               [&](const Ignore& ignore) { return ignore.matches(finding, result.path); });
  });

  bool failed = false;
  std::set<std::string> failed_targets;
  std::set<std::string> failed_distributions;
  for (const Finding& finding : result.findings) {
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
}

}  // namespace wheelaudit
