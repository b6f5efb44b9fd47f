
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
    run_.add(result);
    if (!run_.tells_each_apart()) return;
    if (options_.facts && (result.verdict != Verdict::error || !result.findings.empty()))
      chapters_.write_facts(result, results_.size() - 1);
    write_results(results_.size() - 1);
    if (output_.is_terminal()) output_.flush();
  }

  void finish(const Summary& summary) override {
    if (!run_.tells_each_apart()) {
      is_large_ = run_.is_large();
      write_results(0);
    }
    if (options_.verbosity >= 0) {
      write_releases();
      write_table();
      write_asked_imports();
      write_to_do();
    }
    write_ending(run_.with_causes(summary));
  }

 private:
  void write_results(size_t first) {
    const std::vector<Chapter> chapters = run_.chapters(first);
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

    if (is_large_) chapters_.write_by_project(chapters);
    is_cut_ = is_large_ && !chapters.empty();
    auto next = is_large_ ? chapters.end() : chapters.begin();
    for (size_t i = first; i < results_.size(); ++i) {
      const Result& result = results_[i];
      const bool is_unread = result.verdict == Verdict::error;  // the reason goes to stderr
      for (; next != chapters.end() && next->holders[0].result == i; ++next) chapters_.write_chapter(*next);
      const bool is_counted = is_plain(i) && plain.contains(standing_of(result));
      if (!options_.facts && !told.contains(i) && !is_unread && !is_counted)
        write_status(result.path, standing_of(result), remarks_on(result));
    }
    for (const auto& [standing, wheels] : plain) write_count(wheels, standing);
  }

  void write_count(const std::vector<const Result*>& wheels, Standing standing) {
    if (options_.verbosity < 0) return;
    std::map<std::string_view, size_t> unaudited;
    for (const Result* wheel : wheels)
      for (const std::string& part : wheel->unaudited) ++unaudited[part];
    // The last line counts them too.
    if (is_cut_ && standing == Standing::ok && unaudited.empty()) return;
    write_status(
        fmt::format("{} {}", wheels.size(), wheels.size() < results_.size() ? "other wheels" : "wheels"),
        standing);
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
    if (targets.empty() ||
        (targets.size() == 1 && (results_.size() == 1 || is_large_ || options_.settings.stack)))
      return;
    // Of many wheels, only those are listed that something may stop.
    const Standing least = run_.tells_each_apart() || results_.size() <= 2 * few ? Standing::ok
                           : is_large_                                           ? Standing::unknown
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
      const std::vector<ToDoRow> rows = rows_of(list, options_.verbosity > 0);
      // In an installation, the help on one project says as much.
      const bool repeats_help = list.projects.size() == 1 && options_.targets.size() == 1 &&
                                (is_large_ || (list.chores.empty() && list.unavailable.empty()));
      if (rows.empty() || repeats_help) continue;
      lines_.start_block();
      lines_.write("", fmt::format("to do on {}:", list.target), style::bold);
      for (const ToDoRow& row : rows) lines_.write(fmt::format("  {}: {}", row.subject, row.gain));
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
    if (!options_.settings.config.empty()) lines.push_back("configuration: " + options_.settings.config);
    return lines;
  }

  void write_ending(const Summary& summary) {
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
                                              : style::green,
                   is_cut_ ? "; -v shows more" : "");
  }

  ToldRun run_{options_};
  const std::vector<Result>& results_ = run_.results();
  TextLines lines_{output_, options_.color};
  ChapterWriter chapters_{lines_, run_};
  ToDo to_do_{options_.targets};
  ReleaseTables releases_{options_};
  bool is_large_ = false;
  bool is_cut_ = false;
};

}  // namespace

extern const Format text_format{"text", false, make_report<TextReport>};

}  // namespace wheelaudit::report
