#include "report/text_chapters.hpp"

#include "report/facts.hpp"
#include "wheelaudit/formats/gpu/cards.hpp"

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

void ChapterWriter::write_facts(const Result& result, size_t place) {
  lines_.start_block();
  lines_.write("", result.path, style::bold);
  for (const std::string& fact : fact_lines(result)) lines_.write("  " + fact);
  const Strings tree = library_tree_lines(result);
  if (!tree.empty()) lines_.write("");
  for (const std::string& branch : tree) lines_.write("  " + branch);
  for (const std::string& part : result.unaudited) lines_.write("  " + part);
  headed_ = {place};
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
      lines_.write("", fmt::format("in {}:", run_.titles_of(chapter.holders)), style::bold);
    if (!paragraph.is_folded) {
      write_group(chapter, paragraph.groups[0]);
      continue;
    }
    const auto [cause, members] = sum_up(paragraph.groups);
    write_headline(paragraph.first(), cause);
    lines_.write("  " + members);
  }
}

void ChapterWriter::write_headline(const FindingReport& finding, const std::string& headline) {
  constexpr std::array severity_styles{style::red, style::yellow, style::cyan};
  lines_.write("", fmt::format("{}[{}]", name_of(finding.severity), finding.rule),
               severity_styles.at(static_cast<size_t>(finding.severity)), ": " + headline);
}

void ChapterWriter::write_group(const Chapter& chapter, const FindingGroup& group) {
  const Telling telling = tell(group, run_.length(), run_.remarks_on(chapter, group));
  if (!telling.lead.empty()) lines_.write("", telling.lead, style::bold);
  if (!telling.way.empty()) lines_.write("  " + telling.way);
  write_headline(group.first(), group.headline());
  for (const std::string& detail : telling.details) lines_.write(detail);
}

// Paragraphs in a row that have the same lead share it.
void ChapterWriter::write_brief_paragraphs(const Chapter& chapter, const std::string& holders) {
  std::string lead;
  for (const Paragraph& paragraph : chapter.paragraphs) {
    const FindingGroup& group = paragraph.groups[0];
    const Telling telling = tell(group, Length::brief, run_.remarks_on(chapter, group));
    const std::string own = std::string(trim(fmt::format("in {}: {}", holders, telling.lead)));
    if (std::exchange(lead, own) != own) {
      lines_.start_block();
      lines_.write("", lead, style::bold);
    }
    write_headline(group.first(), group.headline());
    for (const std::string& detail : telling.details) lines_.write(detail);
  }
}

void ChapterWriter::write_by_project(const std::vector<Chapter>& chapters) {
  // The worst come first. There is room to tell one in full, if no other is as bad.
  const bool stands_out = !chapters.empty() && chapters[0].paragraphs.size() == 1 &&
                          (chapters.size() == 1 || chapters[1].paragraphs[0].first().severity >
                                                       chapters[0].paragraphs[0].first().severity);
  bool has_folded = false;
  for (const Chapter& chapter : chapters) {
    const Result& first = results_[chapter.holders[0].result];
    const bool names_environment = results_.size() > 1 && !chapter.holders[0].distribution.empty();
    const std::string holders =
        run_.titles_of(chapter.holders) + (names_environment ? " in " + first.path : "");
    if (chapter.paragraphs[0].is_folded) {
      if (!std::exchange(has_folded, true)) {
        lines_.start_block();
        lines_.write("", "these break no import:", style::bold);
      }
      for (const Paragraph& paragraph : chapter.paragraphs)
        write_headline(paragraph.first(), "in " + holders);
    } else if ((stands_out && &chapter == chapters.data()) || run_.length() == Length::whole) {
      for (const Paragraph& paragraph : chapter.paragraphs) {
        lines_.start_block();
        lines_.write("", fmt::format("in {}:", holders), style::bold);
        write_group(chapter, paragraph.groups[0]);
      }
    } else {
      write_brief_paragraphs(chapter, holders);
    }
  }
}

}  // namespace wheelaudit::report
