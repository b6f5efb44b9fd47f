
#include "report/outcome.hpp"
#include "report/release_table.hpp"
#include "report/text_chapters.hpp"
#include "wheelaudit/report/columns.hpp"
#include "wheelaudit/report/to_do.hpp"

namespace wheelaudit::report {

namespace {

// Past this, wheels are counted and not listed.
constexpr size_t few = 5;

std::string printable_cells(Strings cells) { return join(printable_list(std::move(cells)), "\t"); }

class TextReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    to_do_.add(result);
    releases_.add(result);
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
      write_releases();
      write_table();
      write_asked_imports();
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

  // Those of the results from `first` on, with only the paragraphs that are shown.
  std::vector<Chapter> chapters_from(size_t first) {
    const Folding folding = options_.verbosity > 0 ? Folding::none
                            : is_brief_            ? Folding::all_harmless
                                                   : Folding::optional;
    std::vector<Chapter> chapters = outline(std::span(results_).subspan(first), folding);
    for (Chapter& chapter : chapters) {
      for (const Paragraph& paragraph : chapter.paragraphs)
        if (paragraph.first().severity != Severity::note) shown_.add_cause(paragraph.first());
      std::erase_if(chapter.paragraphs, [&](const Paragraph& each) { return !is_shown(each.first()); });
      for (Holder& holder : chapter.holders) holder.result += first;
    }
    std::erase_if(chapters, [](const Chapter& chapter) { return chapter.paragraphs.empty(); });
    return chapters;
  }

  void write_results(size_t first) {
    const std::vector<Chapter> chapters = chapters_from(first);
    std::set<size_t> told;
    for (const Chapter& chapter : chapters)
      for (const Holder& holder : chapter.holders) told.insert(holder.result);
    const auto is_plain = [&](size_t i) {
      return !told.contains(i) && results_[i].kind == InputKind::wheel &&
             results_[i].verdict == Verdict::pass;
    };
    std::map<Standing, std::vector<const Result*>> plain;
    for (size_t i = first; i < results_.size(); ++i)
      if (is_plain(i)) plain[standing_of(results_[i])].push_back(&results_[i]);
    std::erase_if(plain, [](const auto& alike) { return alike.second.size() <= few; });

    if (is_brief_) chapters_.write_briefly(chapters);
    is_cut_ = is_brief_ && !chapters.empty();
    auto next = is_brief_ ? chapters.end() : chapters.begin();
    for (size_t i = first; i < results_.size(); ++i) {
      const Result& result = results_[i];
      const bool is_unread = result.verdict == Verdict::error;  // the reason goes to stderr
      if (options_.facts && (!is_unread || told.contains(i))) chapters_.write_facts(i);
      for (; next != chapters.end() && next->holders[0].result == i; ++next) chapters_.write_chapter(*next);
      const bool is_counted = is_plain(i) && plain.contains(standing_of(result));
      if (!options_.facts && !told.contains(i) && !is_unread && !is_counted)
        write_status(result.path, standing_of(result), remarks_on(result));
    }
    for (const auto& [standing, wheels] : plain) write_count(wheels, standing);
  }

  void write_count(const std::vector<const Result*>& wheels, Standing standing) {
    if (options_.verbosity < 0) return;
    write_status(
        fmt::format("{} {}", wheels.size(), wheels.size() < results_.size() ? "other wheels" : "wheels"),
        standing);
    std::map<std::string_view, size_t> unaudited;
    for (const Result* wheel : wheels)
      for (const std::string& part : wheel->unaudited) ++unaudited[part];
    for (const auto& [part, count] : unaudited)
      lines_.write(fmt::format("  for each of {}: {}", count, part));
  }

  void write_status(const std::string& subject, Standing standing, const std::string& rest = "") {
    if (options_.verbosity < 0) return;
    lines_.end_block();
    lines_.write(subject + ": ", standing == Standing::baselined ? "nothing new" : name_of(standing),
                 standing == Standing::ok ? style::green : style::yellow, rest);
  }

  void write_releases() {
    for (const ReleaseTable& release : releases_.tables()) {
      lines_.start_block();
      lines_.write("", release.title, style::bold);
      Strings table;
      for (const Strings& row : release.rows) table.push_back("  " + printable_cells(row));
      for (const std::string& row : align_columns(table)) lines_.write(row);
    }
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
      if (standing_of(result) > least || result.targets.empty()) continue;
      Strings cells{std::string(result.kind == InputKind::wheel ? base_name(result.path) : result.path)};
      for (const std::string& target : targets) cells.push_back(target_cell(result, target).text);
      table.push_back(printable_cells(std::move(cells)));
    }
    if (table.size() == 1) return;
    lines_.start_block();
    for (const std::string& row : align_columns(table)) lines_.write(row);
  }

  void write_asked_imports() {
    bool is_first = true;
    bool is_any_unknown = false;
    for (const Result& result : results_) {
      for (const ImportReport& import : result.imports) {
        if (!contains(options_.settings.imports, import.module)) continue;
        if (std::exchange(is_first, false)) lines_.start_block();
        is_any_unknown = is_any_unknown || import.outcome == ImportOutcome::unknown;
        lines_.write(fmt::format("import {}: ", import.module), name_of(import.outcome),
                     import.outcome == ImportOutcome::works   ? style::green
                     : import.outcome == ImportOutcome::fails ? style::red
                                                              : style::yellow,
                     (result.kind == InputKind::wheel ? "" : " in " + result.path) +
                         (import.target.empty() ? "" : " on " + import.target));
      }
    }
    if (is_any_unknown)
      lines_.write(
          "  an unknown import comes to something that was not read or settled, so every error stays one");
  }

  void write_to_do() {
    for (const ToDoList& list : to_do_.lists()) {
      lines_.start_block();
      lines_.write("", fmt::format("to do on {}:", list.target), style::bold);
      for (const ToDoRow& row : rows_of(list, options_.verbosity > 0))
        lines_.write(fmt::format("  {}: {}", row.subject, row.gain));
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
    if (!leftovers.stacks.empty()) lines.push_back("picked for " + listed(leftovers.stacks, 8));
    if (options_.verbosity > 0)
      for (const std::string& path : leftovers.not_picked) lines.push_back("not picked: " + path);
    else if (!leftovers.not_picked.empty())
      lines.push_back(counted(leftovers.not_picked.size(), "other file") + " not picked");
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
  ReleaseTables releases_{options_};
  Summary shown_;  // counts the causes as they are told
  bool is_brief_ = false;
  bool is_cut_ = false;
};

}  // namespace

extern const Format text_format{"text", false, make_report<TextReport>};

}  // namespace wheelaudit::report
