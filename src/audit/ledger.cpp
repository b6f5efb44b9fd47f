#include "wheelaudit/audit/ledger.hpp"

#include <set>

#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

void Ledger::add(Finding finding) {
  const auto [known, added] =
      by_text_.try_emplace(join({finding.rule, finding.member, finding.message}, "\n"), findings_.size());
  if (added) {
    findings_.push_back(std::move(finding));
    return;
  }
  Finding& first = findings_[known->second];
  Strings targets = first.targets;
  for (const std::string& target : finding.targets) add_unique(targets, target);
  if (finding.severity < first.severity) first = std::move(finding);
  first.targets = std::move(targets);
}

void Ledger::add_for_input(Findings findings) {
  for (Finding& finding : findings) {
    if (finding.severity != Severity::note) finding.targets = targets_;
    add(std::move(finding));
  }
}

void Ledger::add_for_target(Findings findings, const std::string& target) {
  for (Finding& finding : findings) {
    if (finding.severity != Severity::note) told_by_targets_.insert(finding.rule + "\n" + finding.member);
    finding.targets = {target};
    add(std::move(finding));
  }
}

void Ledger::add_for_tag(Findings findings) {
  // One cause under two tags is told once.
  Strings causes;
  for (Finding& finding : findings) {
    const std::string library = finding.detail("library");
    const std::string cause = join({finding.rule, finding.member, std::string(name_of(finding.severity)),
                                    library.empty() ? finding.message : library, finding.detail("needed")},
                                   "\n");
    if (told_by_tags_.contains(cause)) continue;
    causes.push_back(cause);
    if (!targets_.empty() && finding.severity != Severity::error) continue;
    if (!targets_.empty() && !tag_binds_) {
      if (told_by_targets_.contains(finding.rule + "\n" + finding.member)) continue;
      finding.severity = Severity::warning;
    }
    add(std::move(finding));
  }
  told_by_tags_.insert(causes.begin(), causes.end());
}

void Ledger::settle(const Tree& tree, const std::vector<Ignore>& ignores, bool strict, Result& result) {
  const bool environment = tree.kind == InputKind::environment;
  for (Finding& finding : findings_) {
    const File* file = environment && finding.distribution.empty()
                           ? tree.find(join_path(tree.root, finding.member))
                           : nullptr;
    if (file != nullptr && file->package != nullptr) finding.distribution = file->package->name.project;
  }
  result.ignored = std::erase_if(findings_, [&](const Finding& finding) {
    return std::ranges::any_of(ignores,
                               [&](const Ignore& ignore) { return ignore.matches(finding, result.path); });
  });
  std::map<std::string_view, size_t> rank;
  for (const Rule* rule : all_rules()) rank.emplace(rule->id, rank.size());
  std::ranges::stable_sort(findings_, [&](const Finding& a, const Finding& b) {
    return std::tie(a.severity, rank.at(a.rule), a.member) < std::tie(b.severity, rank.at(b.rule), b.member);
  });
  result.findings = std::move(findings_);

  std::set<std::string> failed_targets;
  std::set<std::string> failed_distributions;
  for (const Finding& finding : result.findings) {
    if (finding.severity == Severity::note || (finding.severity == Severity::warning && !strict)) continue;
    if (result.verdict == Verdict::pass) result.verdict = Verdict::fail;
    failed_targets.insert(finding.targets.begin(), finding.targets.end());
    failed_distributions.insert(finding.distribution);
  }
  const Verdict otherwise = result.verdict == Verdict::error ? Verdict::error : Verdict::pass;
  for (const std::string& target : targets_)
    result.targets.emplace_back(target, failed_targets.contains(target) ? Verdict::fail : otherwise);
  if (!environment) return;
  for (const auto& package : tree.packages)
    result.distributions.push_back(
        {package->name.project, package->name.version,
         failed_distributions.contains(package->name.project) ? Verdict::fail : Verdict::pass});
}

}  // namespace wheelaudit
