// Writes the chapters of an outline as text.
#pragma once

#include "report/text_lines.hpp"
#include "report/told_run.hpp"

namespace wheelaudit::report {

// What follows an input's path: " (12 distributions)", or nothing.
std::string remarks_on(const Result& result);

class ChapterWriter {
 public:
  ChapterWriter(TextLines& lines, const ToldRun& run) : lines_(lines), run_(run), results_(run.results()) {}

  // What `show` prints before a result's chapters.
  void write_facts(const Result& result, size_t place);
  // Under the paths of its holders.
  void write_chapter(const Chapter& chapter);
  // Under the names of their projects. Of several causes, it tells only what each breaks and what to do.
  void write_by_project(const std::vector<Chapter>& chapters);

 private:
  void write_heading(const Chapter& chapter);
  void write_headline(const FindingReport& finding, const std::string& headline);
  void write_group(const Chapter& chapter, const FindingGroup& group);
  void write_brief_paragraphs(const Chapter& chapter, const std::string& holders);

  TextLines& lines_;
  const ToldRun& run_;
  const std::vector<Result>& results_;
  std::set<size_t> headed_;  // the results under whose paths the report stands
};

}  // namespace wheelaudit::report
