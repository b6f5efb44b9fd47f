#include "wheelaudit/driver/policy.hpp"

#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

// Whoever installs cannot mend an optional part. Nor does a false tag matter in an installation that works.
// A file that is damaged, or differs from its RECORD, may have been tampered with.
bool is_nothing_to_act_on(const VerdictPolicy& policy, const FindingReport& finding) {
  if (!policy.for_installer || finding.flags.unread || finding.rule == "record-mismatch" ||
      systems::rule_named(finding.rule)->ignoring != rules::Rule::Ignoring::freely)
    return false;
  return finding.impact == Impact::optional ||
         (finding.impact == Impact::promise && policy.is_of_installation);
}

Severity severity_under(const VerdictPolicy& policy, const FindingReport& finding) {
  if (policy.strict && finding.flags.unchecked) return Severity::warning;
  if (policy.fail_on != FailOn::breakage || !finding.impact) return finding.severity;
  if (is_nothing_to_act_on(policy, finding)) return Severity::note;
  const bool may_not_break = !is_breakage(*finding.impact) || finding.flags.inferred;
  return may_not_break ? std::max(finding.severity, Severity::warning) : finding.severity;
}

}  // namespace

Ignore::Ignore(std::string_view text) : text_(text) {
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    wheel_ = text.substr(at + 1);
    text = text.substr(0, at);
  }
  const rules::Rule& rule = systems::find_rule(before(text, ":"));
  rule_ = rule.id;
  if (rule_.size() < text.size()) member_ = text.substr(rule_.size() + 1);
  if (rule.ignoring == rules::Rule::Ignoring::never)
    throw Failure(rule_ + " cannot be ignored: what could not be read never passes");
  if (rule.ignoring == rules::Rule::Ignoring::by_member && member_.empty())
    throw Failure(fmt::format("{0} can be ignored only by member, as in {0}:demo/tests/*", rule_));
}

bool Ignore::matches(const FindingReport& finding, const std::string& path) const {
  return finding.rule == rule_ && !finding.flags.unread &&
         (member_.empty() || member_ == finding.member || glob_match(member_, finding.member)) &&
         (wheel_.empty() || glob_match(wheel_, std::string(base_name(path))) || glob_match(wheel_, path) ||
          (!finding.distribution.empty() && glob_match(wheel_, finding.distribution)));
}

std::set<const Ignore*> apply_policy(const VerdictPolicy& policy, Result& result) {
  const auto& [ignores, strict, fail_on, baseline, for_installer, is_of_installation] = policy;
  for (FindingReport& finding : result.findings) finding.severity = severity_under(policy, finding);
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
