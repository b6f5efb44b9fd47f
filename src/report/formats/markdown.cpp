// Markdown for a step summary: a table of the inputs, then the findings.

#include "report/outcome.hpp"
#include "report/release_table.hpp"
#include "report/told_run.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/to_do.hpp"

namespace wheelaudit::report {

namespace {

class MarkdownReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    to_do_.add(result);
    releases_.add(result);
    run_.add(result);
    if (options_.verbosity < 0 && result.verdict == Verdict::pass && !result.is_unknown()) return;
    Strings cells{markdown_safe(result.path),
                  result.is_unknown()               ? "unknown"
                  : result.verdict == Verdict::pass ? "pass"
                                                    : fmt::format("**{}**", name_of(result.verdict)),
                  markdown_safe(result.lowest_tag)};
    if (!result.unaudited.empty()) cells[1] += markdown_safe(" (" + join(result.unaudited, "; ") + ")");
    for (const std::string& target : options_.settings.targets)
      cells.push_back(markdown_safe(target_cell(result, target).text));
    rows_ += row(cells);

    if (!result.error.empty())
      unreadable_ += fmt::format("\n### {}\n\n- **unreadable**: {}\n", markdown_safe(result.path),
                                 markdown_safe(result.error));
  }

  void finish(const Summary& summary) override {
    Strings columns{"input", "verdict", "meets"};
    for (const std::string& target : options_.settings.targets) columns.push_back(markdown_safe(target));
    output_.write(fmt::format("## wheelaudit\n\n{}\n", summary_line(run_.with_causes(summary))));
    if (!options_.settings.config.empty())
      output_.write(fmt::format("\nConfiguration: {}\n", markdown_safe(options_.settings.config)));
    if (!rows_.empty()) output_.write("\n" + row(columns) + row(Strings(columns.size(), "---")) + rows_);
    if (options_.verbosity >= 0) write_releases();
    output_.write(unreadable_);
    for (const Chapter& chapter : run_.chapters()) write_chapter(chapter);
    for (const ToDoList& list : to_do_.lists()) {
      const std::vector<ToDoRow> rows = rows_of(list, options_.verbosity > 0);
      if (rows.empty()) continue;
      output_.write(fmt::format("\n### To do on {}\n\n", markdown_safe(list.target)));
      for (const ToDoRow& each : rows)
        output_.write(fmt::format("- {}: {}\n", markdown_safe(each.subject), markdown_safe(each.gain)));
      if (!list.command.empty()) output_.write(fmt::format("- Run: {}\n", markdown_safe(list.command)));
    }
    if (!options_.shard)
      for (const std::string& line : leftover_lines(summary.leftovers, options_.verbosity > 0))
        output_.write(fmt::format("\n{}\n", markdown_safe(line)));
  }

 private:
  static std::string row(const Strings& cells) { return "| " + join(cells, " | ") + " |\n"; }

  void write_chapter(const Chapter& chapter) {
    const Holder& first = chapter.holders[0];
    const bool is_one_input = chapter.holders.size() == 1 && first.distribution.empty();
    output_.write(fmt::format("\n### {}\n\n", markdown_safe(is_one_input ? run_.results()[first.result].path
                                                                         : run_.titles_of(chapter.holders))));
    for (const Paragraph& paragraph : chapter.paragraphs) {
      const auto [headline, lines] = run_.text_of(chapter, paragraph);
      output_.write(fmt::format("- **{}** {}: {}", name_of(paragraph.first().severity),
                                markdown_safe(paragraph.first().rule), markdown_safe(headline)));
      for (const std::string& line : lines)
        output_.write(
            fmt::format("<br>{}{}", line.starts_with("    ") ? "&emsp;" : "", markdown_safe(trim(line))));
      output_.write("\n");
    }
  }

  void write_releases() {
    for (ReleaseTable& release : releases_.tables()) {
      output_.write(fmt::format("\n### {}\n\n", markdown_safe(release.title)));
      for (Strings& cells : release.rows) {
        for (std::string& cell : cells) cell = markdown_safe(cell);
        output_.write(row(cells) + (&cells == release.rows.data() ? row(Strings(cells.size(), "---")) : ""));
      }
    }
  }

  ToldRun run_{options_};
  ToDo to_do_{options_.targets};
  ReleaseTables releases_{options_};
  std::string rows_;
  std::string unreadable_;
};

}  // namespace

extern const Format markdown_format{"markdown", false, make_report<MarkdownReport>};

}  // namespace wheelaudit::report
