#include "wheelaudit/audit/merger.hpp"

#include <set>

#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

void FindingMerger::add(Finding finding) {
  if (finding.impact == Impact::promise) finding.targets.clear();
  const auto [known, added] = by_identity_.try_emplace(finding.identity(), findings_.size());
  if (added) {
    findings_.push_back(std::move(finding));
    return;
  }
  Finding& first = findings_[known->second];
  const auto weight = [](const Finding& each) { return std::pair(each.severity, each.impact); };
  if (weight(finding) < weight(first)) std::swap(first, finding);
  // What is only a note on one target is not made an error there by another.
  if (finding.severity == Severity::note && first.severity != Severity::note && !first.targets.empty())
    return;
  // A target that loses only an optional part must not fail for what breaks on another.
  if (is_breakage(*first.impact) && !is_breakage(*finding.impact) && !first.targets.empty()) return;
  for (const std::string& target : finding.targets) add_unique(first.targets, target);
  std::ranges::sort(first.targets, {},
                    [&](const std::string& target) { return std::ranges::find(targets_, target); });
  for (const std::string& name : finding.breaks)
    if (first.impact == finding.impact && first.breaks.size() < limits::broken_names)
      add_unique(first.breaks, name);
}

void FindingMerger::add_for_input(Findings findings) {
  for (Finding& finding : findings) {
    if (finding.severity != Severity::note) finding.targets = targets_;
    add(std::move(finding));
  }
}

void FindingMerger::add_for_target(Findings findings, const std::string& target) {
  for (Finding& finding : findings) {
    if (finding.severity != Severity::note) told_by_targets_.insert(finding.rule + "\n" + finding.member);
    finding.targets = {target};
    add(std::move(finding));
  }
}

void FindingMerger::add_for_tag(Findings findings) {
  // One cause under two tags is told once.
  Strings causes;
  for (Finding& finding : findings) {
    const std::string cause = join({finding.rule, finding.member, std::string(name_of(finding.severity)),
                                    finding.cause_key.empty() ? finding.identity() : finding.cause_key},
                                   "\n");
    if (told_by_tags_.contains(cause)) continue;
    causes.push_back(cause);
    if (!targets_.empty() && finding.severity != Severity::error) continue;
    if (!targets_.empty() && !tag_binds_) {
      if (told_by_targets_.contains(finding.rule + "\n" + finding.member)) continue;
      finding.impact = Impact::promise;
      finding.breaks = finding.chain = {};
    }
    add(std::move(finding));
  }
  told_by_tags_.insert(causes.begin(), causes.end());
}

Findings FindingMerger::take_sorted() {
  std::map<std::string_view, size_t> rank;
  for (const Rule* rule : all_rules()) rank.emplace(rule->id, rank.size());
  std::ranges::stable_sort(findings_, [&](const Finding& a, const Finding& b) {
    return std::tie(a.severity, rank.at(a.rule), a.member) < std::tie(b.severity, rank.at(b.rule), b.member);
  });
  return std::move(findings_);
}

void add_findings_of_variant(Findings& findings, Findings of_variant, const std::string& condition) {
  std::set<std::pair<Severity, std::string>> known;
  for (const Finding& finding : findings) known.emplace(finding.severity, finding.identity());
  for (Finding& finding : of_variant) {
    if (known.contains({finding.severity, finding.identity()})) continue;
    finding.evidence.push_back(condition);
    findings.push_back(std::move(finding));
  }
}

}  // namespace wheelaudit
