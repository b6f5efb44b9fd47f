// Gathers the findings of one input from its targets and tags, so that each is told once.
#include "driver/findings.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

std::string rule_and_member(const Finding& finding) {
  return fmt::format("{}\n{}", finding.rule, finding.member);
}

// Equal for findings that a reader could not tell apart.
std::string as_shown(const Finding& finding) {
  return rule_and_member(finding) + "\n" + finding.cause.message;
}

// Equal for one cause under two tags, whose words may each name their own.
std::string as_caused(const Finding& finding) {
  return fmt::format("{}\n{}\n{}\n{}", rule_and_member(finding), name_of(finding.severity),
                     finding.cause.name, join(finding.cause.subjects, "\n"));
}

class Merger {
 public:
  explicit Merger(const Strings& targets) : targets_(targets) {}

  void add(Finding finding) {
    if (finding.impact == Impact::promise || finding.targets == Strings{""}) finding.targets.clear();
    const auto [known, added] = places_.try_emplace(as_shown(finding), findings_.size());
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
    first.stops.merge(finding.stops);
    for (const std::string& name : finding.breaks)
      if (first.impact == finding.impact && first.breaks.size() < limits::broken_names)
        add_unique(first.breaks, name);
  }

  Findings take_sorted() {
    std::map<std::string_view, size_t> rank;
    for (const rules::Rule* rule : systems::all_rules()) rank.emplace(rule->id, rank.size());
    std::ranges::stable_sort(findings_, [&](const Finding& a, const Finding& b) {
      return std::tie(a.severity, rank.at(a.rule), a.member) <
             std::tie(b.severity, rank.at(b.rule), b.member);
    });
    return std::move(findings_);
  }

 private:
  const Strings& targets_;
  Findings findings_;
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace

Findings merge_findings(FindingsByPlatform findings, FailOn fail_on) {
  const Strings& targets = findings.targets;
  Merger merger(targets);
  for (Finding& finding : findings.of_input) {
    if (finding.severity != Severity::note) finding.targets = targets;
    merger.add(std::move(finding));
  }
  std::unordered_set<std::string> told_by_targets;
  std::unordered_map<std::string, const Findings*> first_tags;
  for (auto& [target, found] : findings.on_targets) {
    for (Finding& finding : found) {
      if (finding.severity != Severity::note) told_by_targets.insert(rule_and_member(finding));
      if (target.empty()) first_tags.emplace(as_caused(finding), &found);
      finding.targets = {target};
      merger.add(std::move(finding));
    }
  }
  for (Findings& found : findings.on_tags) {
    for (Finding& finding : found) {
      if (first_tags.try_emplace(as_caused(finding), &found).first->second != &found) continue;
      if ((!targets.empty() || !findings.on_targets.empty()) && finding.severity != Severity::error) continue;
      if (!targets.empty() && fail_on == FailOn::breakage) {
        if (told_by_targets.contains(rule_and_member(finding))) continue;
        finding.impact = Impact::promise;
        finding.breaks = finding.chain = {};
      }
      merger.add(std::move(finding));
    }
  }
  return merger.take_sorted();
}

void add_findings_of_variant(Findings& findings, Findings of_variant, const std::string& condition) {
  std::set<std::pair<Severity, std::string>> known;
  for (const Finding& finding : findings) known.emplace(finding.severity, as_shown(finding));
  for (Finding& finding : of_variant) {
    if (known.contains({finding.severity, as_shown(finding)})) continue;
    finding.evidence.push_back(condition);
    findings.push_back(std::move(finding));
  }
}

}  // namespace wheelaudit::driver
