#include "report/text_chapters.hpp"

#include "report/facts.hpp"
#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::report {

std::string remarks_on(const Result& result) {
  Strings parts = result.unaudited;
  if (!result.distributions.empty()) parts.push_back(counted(result.distributions.size(), "distribution"));
  if (result.kind == InputKind::directory && result.files_read > 0)
    parts.push_back(fmt::format("{} read, {} among them", counted(result.files_read, "file"),
                                counted(result.binaries_read, "binary", "binaries")));
  if (const Strings cards = formats::cards_served(result.gpu); !cards.empty())
    parts.push_back("GPU code for " + join(cards, ", "));
  return parts.empty() ? "" : " (" + join(parts, "; ") + ")";
}

void ChapterWriter::write_facts(size_t place) {
  const Result& result = results_[place];
  lines_.start_block();
  lines_.write("", result.path, style::bold);
  for (const std::string& fact : fact_lines(result)) lines_.write("  " + fact);
  const Strings tree = library_tree_lines(result);
  if (!tree.empty()) lines_.write("");
  for (const std::string& branch : tree) lines_.write("  " + branch);
  for (const std::string& part : result.unaudited) lines_.write("  " + part);
  headed_ = {place};
}

// "numpy 2.3.1", or a path.
std::string ChapterWriter::title_of(const Holder& holder) const {
  const Result& result = results_[holder.result];
  if (holder.distribution.empty())
    return result.name.empty() ? result.path : result.name + " " + result.version;
  const auto [versions, is_new] = versions_.try_emplace(holder.result);
  if (is_new)
    for (const DistributionReport& each : result.distributions)
      versions->second.emplace(each.name, each.version);
  return fmt::format("{} {}", holder.distribution, versions->second[holder.distribution]);
}

std::string ChapterWriter::titles_of(const std::vector<Holder>& holders) const {
  Strings titles = transformed(holders, [&](const Holder& holder) { return title_of(holder); });
  sort_unique(titles);
  return listed(titles, 8);
}

void ChapterWriter::write_heading(const Chapter& chapter) {
  constexpr size_t most_paths = 20;
  std::set<size_t> places;
  for (const Holder& holder : chapter.holders) places.insert(holder.result);
  if (std::exchange(headed_, places) == places) return;
  lines_.start_block();
  size_t written = 0;
  Strings unaudited;
  for (const size_t place : places) {
    const Result& result = results_[place];
    if (written++ < most_paths)
      lines_.write("", result.path, style::bold,
                   result.kind == InputKind::directory ? remarks_on(result) : "");
    for (const std::string& part : result.unaudited) add_unique(unaudited, part);
  }
  if (written > most_paths) lines_.write(fmt::format("and {} more (-v shows all)", written - most_paths));
  for (const std::string& part : unaudited) lines_.write("  " + part);
}

void ChapterWriter::write_chapter(const Chapter& chapter) {
  write_heading(chapter);
  for (const Paragraph& paragraph : chapter.paragraphs) {
    lines_.write("");
    if (&paragraph == chapter.paragraphs.data() && !chapter.holders[0].distribution.empty())
      lines_.write("", fmt::format("in {}:", titles_of(chapter.holders)), style::bold);
    if (!paragraph.is_folded) {
      write_group(chapter, paragraph.groups[0]);
      continue;
    }
    const auto [cause, members] = sum_up_optional(paragraph.groups);
    write_headline(paragraph.first(), cause);
    lines_.write("  " + members);
  }
}

void ChapterWriter::write_headline(const FindingReport& finding, const std::string& headline) {
  constexpr std::array severity_styles{style::red, style::yellow, style::cyan};
  lines_.write("", fmt::format("{}[{}]", name_of(finding.severity), finding.rule),
               severity_styles.at(static_cast<size_t>(finding.severity)), ": " + headline);
}

Strings ChapterWriter::remarks_on_targets(const Chapter& chapter, const FindingGroup& group) const {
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
    remarks.emplace_back("  this breaks a promise of the tag or the format; no target is known to be hurt");
  if (first.is_baselined) remarks.emplace_back("  the baseline has this, so it does not fail");
  return remarks;
}

void ChapterWriter::write_group(const Chapter& chapter, const FindingGroup& group) {
  for (const std::string& lead : breakage_lines(group, options_.verbosity > 0))
    lines_.write("", lead, lead.starts_with(' ') ? "" : style::bold);
  write_headline(group.first(), group.headline());
  for (const std::string& detail : cause_details(group, options_.verbosity > 0)) lines_.write(detail);
  for (const std::string& remark : remarks_on_targets(chapter, group)) lines_.write(remark);
}

// Headlines in a row that have the same details share them.
void ChapterWriter::write_brief_paragraphs(const Chapter& chapter) {
  Strings due;
  for (const Paragraph& paragraph : chapter.paragraphs) {
    const FindingGroup& group = paragraph.groups[0];
    Strings details = brief_details(group);
    append(details, remarks_on_targets(chapter, group));
    if (details != due)
      for (const std::string& line : std::exchange(due, details)) lines_.write(line);
    write_headline(group.first(), group.headline());
  }
  for (const std::string& line : due) lines_.write(line);
}

void ChapterWriter::write_briefly(const std::vector<Chapter>& chapters) {
  bool has_folded = false;
  for (const Chapter& chapter : chapters) {
    const Result& first = results_[chapter.holders[0].result];
    const bool names_environment = results_.size() > 1 && !chapter.holders[0].distribution.empty();
    const std::string holders = titles_of(chapter.holders) + (names_environment ? " in " + first.path : "");
    const bool is_folded = chapter.paragraphs[0].is_folded;
    if (!is_folded || !std::exchange(has_folded, true)) {
      lines_.start_block();
      lines_.write("", is_folded ? "these break no import:" : holders, style::bold);
    }
    if (!is_folded) {
      write_brief_paragraphs(chapter);
      continue;
    }
    for (const Paragraph& paragraph : chapter.paragraphs) write_headline(paragraph.first(), "in " + holders);
  }
}

}  // namespace wheelaudit::report
