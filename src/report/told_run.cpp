#include "report/told_run.hpp"

namespace wheelaudit::report {

void ToldRun::add(const Result& result) {
  note_projects(result);
  Result& kept = results_.emplace_back(Result{.path = result.path,
                                              .kind = result.kind,
                                              .name = result.name,
                                              .version = result.version,
                                              .verdict = result.verdict,
                                              .gpu = result.gpu,
                                              .targets = result.targets,
                                              .unaudited = result.unaudited,
                                              .distributions = result.distributions,
                                              .imports = result.imports,
                                              .files_read = result.files_read,
                                              .binaries_read = result.binaries_read});
  std::ranges::copy_if(result.findings, std::back_inserter(kept.findings), [&](const FindingReport& finding) {
    return finding.severity != Severity::note || finding.flags.unknown || tells_each_apart();
  });
}

void ToldRun::add_to_count(const Result& result) {
  note_projects(result);
  Result kept{.kind = result.kind, .targets = result.targets};
  for (const FindingReport& finding : result.findings) {
    if (finding.severity == Severity::note) continue;
    FindingReport& stub = kept.findings.emplace_back(finding);
    stub.evidence = stub.chain = {};
    stub.message = stub.headline.empty() ? stub.message : "";
    stub.key = stub.consequence = "";
    std::erase_if(stub.details, [](const auto& each) {
      return each.first != "requirement" && each.first != "culprit_version";
    });
  }
  if (!kept.findings.empty()) results_.push_back(std::move(kept));
}

void ToldRun::note_projects(const Result& result) {
  if (projects_.size() > many_projects) return;
  if (!options_.settings.targets.empty() || options_.settings.stack) projects_.insert(result.name);
  for (const DistributionReport& distribution : result.distributions) projects_.insert(distribution.name);
  projects_.erase("");
}

Folding ToldRun::folding() const {
  return options_.verbosity > 0 ? Folding::none : is_large() ? Folding::all_harmless : Folding::optional;
}

std::vector<Chapter> ToldRun::chapters(size_t first) const {
  std::vector<Chapter> chapters = outline(std::span(results_).subspan(first), folding());
  for (Chapter& chapter : chapters) {
    std::erase_if(chapter.paragraphs, [&](const Paragraph& each) { return !options_.shows(each.first()); });
    for (Holder& holder : chapter.holders) holder.result += first;
  }
  std::erase_if(chapters, [](const Chapter& chapter) { return chapter.paragraphs.empty(); });
  return chapters;
}

Summary ToldRun::with_causes(Summary summary) const {
  count_causes(outline(results_, folding()), summary);
  return summary;
}

// "numpy 2.3.1", or a path.
std::string ToldRun::title_of(const Holder& holder) const {
  const Result& result = results_[holder.result];
  if (holder.distribution.empty())
    return result.name.empty() ? result.path : result.name + " " + result.version;
  const auto [versions, is_new] = versions_.try_emplace(holder.result);
  if (is_new)
    for (const DistributionReport& each : result.distributions)
      versions->second.emplace(each.name, each.version);
  return fmt::format("{} {}", holder.distribution, versions->second[holder.distribution]);
}

std::string ToldRun::titles_of(const std::vector<Holder>& holders) const {
  Strings titles = transformed(holders, [&](const Holder& holder) { return title_of(holder); });
  sort_unique(titles);
  return listed(titles, 8);
}

Strings ToldRun::remarks_on(const Chapter& chapter, const FindingGroup& group) const {
  const FindingReport& first = group.first();
  const size_t all = results_[chapter.holders[0].result].targets.empty()
                         ? 0
                         : std::max<size_t>(options_.settings.targets.size(), 1);
  Strings targets;
  for (const FindingReport* finding : group.findings)
    for (const std::string& target : finding->targets) add_unique(targets, target);
  Strings remarks;
  // Saved results do not say whether a headline names its target, so only its words can.
  if (!targets.empty() && targets.size() < all && !mentions(group.headline(), targets[0]))
    remarks.push_back("  on " + listed(targets, 8));
  if (targets.empty() && all > 0 && first.severity != Severity::note)
    remarks.emplace_back("  its tag or its format is wrong, but none of the targets is known to be hurt");
  if (first.is_baselined) remarks.emplace_back("  the baseline has this, so it does not fail");
  return remarks;
}

std::pair<std::string, Strings> ToldRun::text_of(const Chapter& chapter, const Paragraph& paragraph) const {
  const FindingGroup& group = paragraph.groups[0];
  if (!paragraph.is_folded)
    return {group.headline(), tell(group, length(), remarks_on(chapter, group)).under_headline()};
  const auto [cause, members] = sum_up(paragraph.groups);
  return {cause, {"  " + members}};
}

}  // namespace wheelaudit::report
