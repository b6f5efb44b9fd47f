// Writes the chapters of an outline as text.
#pragma once

#include "report/outline.hpp"
#include "report/text_lines.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit::report {

// What follows an input's path: " (12 distributions)", or nothing.
std::string remarks_on(const Result& result);

class ChapterWriter {
 public:
  ChapterWriter(TextLines& lines, const std::vector<Result>& results, const ReportOptions& options)
      : lines_(lines), results_(results), options_(options) {}

  // What `show` prints before a result's chapters.
  void write_facts(size_t place);
  // Under the paths of its holders, with all the evidence.
  void write_chapter(const Chapter& chapter);
  // Under the names of their projects, with only what each cause breaks and what to do.
  void write_briefly(const std::vector<Chapter>& chapters);

 private:
  std::string title_of(const Holder& holder) const;
  std::string titles_of(const std::vector<Holder>& holders) const;
  void write_heading(const Chapter& chapter);
  void write_headline(const FindingReport& finding, const std::string& headline);
  Strings remarks_on_targets(const Chapter& chapter, const FindingGroup& group) const;
  void write_group(const Chapter& chapter, const FindingGroup& group);
  void write_brief_paragraphs(const Chapter& chapter);

  TextLines& lines_;
  const std::vector<Result>& results_;
  const ReportOptions& options_;
  std::set<size_t> headed_;  // the results under whose paths the report stands
  mutable std::map<size_t, std::map<std::string, std::string_view>> versions_;  // by result and distribution
};

}  // namespace wheelaudit::report
