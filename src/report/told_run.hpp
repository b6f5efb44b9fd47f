// The results of a run, kept until they can be told together. Nothing here is escaped.
#pragma once

#include "report/outline.hpp"
#include "wheelaudit/report/report.hpp"
#include "wheelaudit/report/telling.hpp"

namespace wheelaudit::report {

class ToldRun {
 public:
  explicit ToldRun(const ReportOptions& options) : options_(options) {}

  // It keeps what an outline needs, which leaves out the binaries and the notes that are not shown.
  void add(const Result& result);
  // The same for a format that only counts. It keeps no more than tells one cause from another.
  void add_to_count(const Result& result);
  const std::vector<Result>& results() const { return results_; }

  bool tells_each_apart() const { return options_.verbosity > 0 || options_.facts; }
  // Whoever installs many projects needs the short of it first.
  bool is_large() const { return !tells_each_apart() && projects_.size() > many_projects; }
  Folding folding() const;
  // Of the results from `first` on, with only the paragraphs that the options show.
  std::vector<Chapter> chapters(size_t first = 0) const;
  Length length() const { return options_.length(); }
  Summary with_causes(Summary summary) const;

  // "numpy 2.3.1 and scipy 1.16.0", or paths.
  std::string titles_of(const std::vector<Holder>& holders) const;
  // The targets that a group hurts, and whether the baseline has it, where that needs saying.
  Strings remarks_on(const Chapter& chapter, const FindingGroup& group) const;
  // The headline, and all the other lines to stand under it.
  std::pair<std::string, Strings> text_of(const Chapter& chapter, const Paragraph& paragraph) const;

 private:
  static constexpr size_t many_projects = 10;

  void note_projects(const Result& result);
  std::string title_of(const Holder& holder) const;

  const ReportOptions& options_;
  std::vector<Result> results_;
  std::set<std::string> projects_;                                         // until there are many
  mutable std::map<size_t, std::map<std::string, std::string>> versions_;  // by result and distribution
};

}  // namespace wheelaudit::report
