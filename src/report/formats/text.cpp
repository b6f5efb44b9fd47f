#include <set>

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/report/columns.hpp"
#include "wheelaudit/report/outcome.hpp"
#include "wheelaudit/report/text_chapters.hpp"
#include "wheelaudit/report/to_do.hpp"

namespace wheelaudit {

namespace {

// Past this, wheels are counted and not listed.
constexpr size_t few = 5;

std::string printable_cells(Strings cells) {
  for (std::string& cell : cells) cell = printable(cell);
  return join(cells, "\t");
}

class TextReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    to_do_.add(result);
    results_.push_back(result);
    if (!tells_each_apart()) return;
    write_results(results_.size() - 1);
    results_.back().binaries = results_.back().outside_binaries = {};
    if (output_.is_terminal()) output_.flush();
  }

  void finish(const Summary& summary) override {
    if (!tells_each_apart()) {
      is_brief_ = has_large_stack();
      write_results(0);
    }
    if (options_.verbosity >= 0) {
      write_table();
      write_to_do();
    }
    write_ending(summary);
  }

 private:
  bool tells_each_apart() const { return options_.verbosity > 0 || options_.facts; }

  // Whoever installs many projects needs the short of it first.
  bool has_large_stack() const {
    std::set<std::string_view> projects;
    for (const Result& result : results_) {
      if (!options_.settings.targets.empty() || options_.settings.stack) projects.insert(result.name);
      for (const DistributionReport& distribution : result.distributions) projects.insert(distribution.name);
    }
    projects.erase("");
    return projects.size() > 2 * few;
  }

  // The results from `first` on.
  void write_results(size_t first) {
    const std::span<const Result> results = std::span(results_).subspan(first);
    std::vector<Chapter> chapters = outline(results, options_.verbosity > 0 ? Folding::none
                                                     : is_brief_            ? Folding::all_harmless
                                                                            : Folding::optional);
    std::set<size_t> told;
    for (Chapter& chapter : chapters) {
      for (const Paragraph& paragraph : chapter.paragraphs)
        if (paragraph.first().severity != Severity::note) shown_.add_cause(paragraph.first());
      std::erase_if(chapter.paragraphs, [&](const Paragraph& each) { return !is_shown(each.first()); });
      for (Holder& holder : chapter.holders) {
        holder.result += first;
        if (!chapter.paragraphs.empty()) told.insert(holder.result);
      }
    }
    std::erase_if(chapters, [](const Chapter& chapter) { return chapter.paragraphs.empty(); });

    const auto is_plainly_ok = [&](size_t i) {
      return !told.contains(i) && results_[i].kind == InputKind::wheel && results_[i].unaudited.empty() &&
             standing_of(results_[i]) == Standing::ok;
    };
    size_t plainly_ok = 0;
    for (size_t i = first; i < results_.size(); ++i) plainly_ok += is_plainly_ok(i) ? 1U : 0U;
    if (is_brief_) chapters_.write_briefly(chapters);
    is_cut_ = is_brief_ && !chapters.empty();
    auto next = is_brief_ ? chapters.end() : chapters.begin();
    for (size_t i = first; i < results_.size(); ++i) {
      const Result& result = results_[i];
      if (options_.facts && (result.verdict != Verdict::error || told.contains(i))) chapters_.write_facts(i);
      for (; next != chapters.end() && next->holders[0].result == i; ++next) chapters_.write_chapter(*next);
      const bool has_a_line =
          !options_.facts && !told.contains(i) && result.verdict != Verdict::error;  // or stderr has
      if (has_a_line && !(plainly_ok > few && is_plainly_ok(i))) write_passing(result);
    }
    if (plainly_ok > few)
      write_status(
          fmt::format("{} {}: ", plainly_ok, plainly_ok < results.size() ? "other wheels" : "wheels"), "ok",
          style::green);
  }

  void write_status(const std::string& subject, std::string_view status, std::string_view style,
                    const std::string& rest = "") {
    if (options_.verbosity < 0) return;
    lines_.end_block();
    lines_.write(subject, status, style, rest);
  }

  void write_passing(const Result& result) {
    const Standing standing = standing_of(result);
    if (standing == Standing::ok)
      write_status(result.path + ": ", "ok", style::green, remarks_on(result));
    else
      write_status(result.path + ": ", result.is_unknown() ? "unknown" : "nothing new", style::yellow,
                   remarks_on(result));
  }

  void write_table() {
    const Strings& targets = options_.settings.targets;
    if (targets.empty() || (targets.size() == 1 && (results_.size() == 1 || is_brief_))) return;
    // Of many wheels, only those are listed that something may stop.
    const Standing least = tells_each_apart() || results_.size() <= 2 * few ? Standing::ok
                           : is_brief_                                      ? Standing::unknown
                                                                            : Standing::baselined;
    Strings table{"\t" + printable_cells(targets)};
    for (const Result& result : results_) {
      if (standing_of(result) > least) continue;
      Strings cells{std::string(result.kind == InputKind::wheel ? base_name(result.path) : result.path)};
      for (const std::string& target : targets) cells.push_back(target_cell(result, target).text);
      table.push_back(printable_cells(std::move(cells)));
    }
    if (table.size() == 1) return;
    lines_.start_block();
    for (const std::string& row : align_columns(table)) lines_.write(row);
  }

  void write_to_do() {
    for (const ToDoList& list : to_do_.lists()) {
      lines_.start_block();
      lines_.write("", fmt::format("to do on {}:", list.target), style::bold);
      for (const ToDoRow& row : rows_of(list, options_.verbosity > 0))
        lines_.write(fmt::format("  {}: {}", row.libraries, row.gain));
      if (!list.command.empty()) lines_.write("  " + list.command);
    }
  }

  Strings closing_remarks(const Leftovers& leftovers) const {
    Strings lines;
    if (options_.verbosity < 0) return lines;
    for (const TargetReport& target : options_.targets)
      if (!target.stacks.empty())
        lines.push_back(fmt::format("{} ({}): picked for {}", target.name, describe_target(target),
                                    listed(target.stacks, 8)));
    if (leftovers.not_picked > 0)
      lines.push_back(fmt::format("{} passed over, which pip would not pick",
                                  counted(leftovers.not_picked, "other file")));
    // Another shard may have matched them.
    if (!options_.shard) append(lines, leftover_lines(leftovers, options_.verbosity > 0));
    if (is_cut_) lines.emplace_back("-v shows each finding in full");
    if (!options_.settings.config.empty()) lines.push_back("configuration: " + options_.settings.config);
    return lines;
  }

  void write_ending(Summary summary) {
    summary.error_causes = shown_.error_causes;
    summary.warning_causes = shown_.warning_causes;
    summary.baselined_causes = shown_.baselined_causes;
    // A clean wheel is one line.
    const bool said_enough = summary.inputs == 1 && !lines_.is_in_block() &&
                             summary.ignored + summary.baselined + summary.unreadable == 0;
    const bool with_summary =
        !options_.facts && !said_enough && (options_.verbosity >= 0 || summary.exit_status() != 0);
    const Strings closing = closing_remarks(summary.leftovers);
    if (with_summary || (!closing.empty() && lines_.is_in_block())) lines_.start_block();
    for (const std::string& remark : closing) lines_.write(remark);
    if (with_summary)
      lines_.write("", summary_line(summary),
                   summary.exit_status() != 0 ? style::red
                   : summary.unknown > 0      ? style::yellow
                                              : style::green);
  }

  std::vector<Result> results_;
  TextLines lines_{output_, options_.color};
  ChapterWriter chapters_{lines_, results_, options_};
  ToDo to_do_{options_.targets};
  Summary shown_;  // counts the causes as they are told
  bool is_brief_ = false;
  bool is_cut_ = false;
};

}  // namespace

extern const Format text_format{"text", false, make_report<TextReport>};

}  // namespace wheelaudit
