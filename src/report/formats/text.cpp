#include "wheelaudit/gpu/cards.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/report/breakage.hpp"
#include "wheelaudit/report/columns.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/facts.hpp"
#include "wheelaudit/report/findings.hpp"
#include "wheelaudit/report/outcome.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit {

namespace {

class TextReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    std::vector<FindingGroup> groups = group_findings(result);
    std::erase_if(groups, [&](const FindingGroup& group) { return !is_shown(group.first()); });
    if (!options_.settings.targets.empty()) add_table_row(result);
    if (result.verdict == Verdict::error && groups.empty()) return;  // the reason goes to stderr

    if (groups.empty() && !options_.facts) {
      if (options_.verbosity < 0) return;
      if (std::exchange(needs_gap_, false)) line("");
      line(result.path + ": ", "ok", green, remarks(result));
    } else {
      if (wrote_) line("");
      line("", result.path, bold);
      if (options_.facts) add_facts(result);
      add_groups(result, groups);
      needs_gap_ = true;
    }
    if (output_.is_terminal()) output_.flush();
  }

  void finish(const Summary& summary) override {
    const bool has_table = table_.size() > 1 || (table_.size() == 1 && options_.settings.targets.size() > 1);
    if (has_table && options_.verbosity >= 0) {
      if (wrote_) line("");
      table_.insert(table_.begin(), "\t" + printable_cells(options_.settings.targets));
      for (const std::string& row : align_columns(table_)) line(row);
      needs_gap_ = true;
    }
    // A clean wheel is one line.
    const bool said_enough =
        summary.inputs == 1 && !needs_gap_ && summary.ignored == 0 && summary.unreadable == 0;
    const bool with_summary =
        !options_.facts && !said_enough && (options_.verbosity >= 0 || summary.exit_status() != 0);
    const bool with_configuration = !options_.settings.config.empty() && options_.verbosity >= 0;
    if (wrote_ && (with_summary || (with_configuration && needs_gap_))) line("");
    if (with_configuration) line("configuration: " + options_.settings.config);
    if (with_summary) line("", summary_line(summary), summary.exit_status() == 0 ? green : red);
  }

 private:
  static constexpr std::string_view bold = "1";
  static constexpr std::string_view red = "1;31";
  static constexpr std::string_view green = "32";
  static constexpr std::array<std::string_view, 3> severity_styles{red, "1;33", "1;36"};

  void line(std::string_view start, std::string_view styled = "", std::string_view style = "",
            std::string_view rest = "") {
    const bool paint = options_.color && !styled.empty() && !style.empty();
    output_.write(fmt::format("{}{}{}{}{}\n", log_safe(start), paint ? fmt::format("\x1b[{}m", style) : "",
                              log_safe(styled), paint ? "\x1b[0m" : "", log_safe(rest)));
    wrote_ = true;
  }

  static std::string printable_cells(Strings cells) {
    for (std::string& cell : cells) cell = printable(cell);
    return join(cells, "\t");
  }

  static std::string remarks(const Result& result) {
    Strings parts = result.unaudited;
    if (!result.distributions.empty()) parts.push_back(counted(result.distributions.size(), "distribution"));
    if (const Strings cards = cards_served(result.gpu); !cards.empty())
      parts.push_back("GPU code for " + join(cards, ", "));
    return parts.empty() ? "" : " (" + join(parts, "; ") + ")";
  }

  void add_table_row(const Result& result) {
    Strings cells{std::string(result.kind == InputKind::wheel ? base_name(result.path) : result.path)};
    for (const auto& [target, verdict] : result.targets)
      cells.push_back(target_cell(result, target, verdict));
    table_.push_back(printable_cells(std::move(cells)));
  }

  void add_facts(const Result& result) {
    for (const std::string& fact : fact_lines(result)) line("  " + fact);
    const Strings tree = library_tree_lines(result);
    if (!tree.empty()) line("");
    for (const std::string& branch : tree) line("  " + branch);
  }

  void add_groups(const Result& result, const std::vector<FindingGroup>& groups) {
    for (const std::string& part : result.unaudited) line("  " + part);
    std::map<std::pair<std::string, std::string>, std::vector<const FindingGroup*>> folded;
    for (const FindingGroup& group : groups)
      if (is_folded(group)) folded[{group.first().distribution, group.first().rule}].push_back(&group);
    std::string distribution;
    for (const FindingGroup& group : groups) {
      const Finding& first = group.first();
      const auto* alike = is_folded(group) ? &folded.at({first.distribution, first.rule}) : nullptr;
      if (alike != nullptr && alike->front() != &group) continue;
      line("");
      if (std::exchange(distribution, first.distribution) != first.distribution) {
        const auto found = std::ranges::find(result.distributions, distribution, &DistributionReport::name);
        line(
            "",
            fmt::format("in {} {}:", distribution, found != result.distributions.end() ? found->version : ""),
            bold);
      }
      if (alike == nullptr) {
        add_group(result, group);
        continue;
      }
      const auto [cause, members] = sum_up_optional(*alike);
      add_headline(first, cause);
      line("  " + members);
    }
  }

  // Warnings about optional parts must not bury what breaks.
  bool is_folded(const FindingGroup& group) const {
    return options_.verbosity <= 0 && group.first().severity == Severity::warning &&
           group.worst().impact == Impact::optional;
  }

  void add_headline(const Finding& finding, const std::string& headline) {
    line("", fmt::format("{}[{}]", name_of(finding.severity), finding.rule),
         severity_styles.at(static_cast<size_t>(finding.severity)), ": " + headline);
  }

  void add_group(const Result& result, const FindingGroup& group) {
    const Finding& first = group.first();
    for (const std::string& lead : breakage_lines(group, options_.verbosity > 0))
      line("", lead, lead.starts_with(' ') ? "" : bold);
    add_headline(first, group.headline());
    for (const std::string& detail : cause_details(group, options_.verbosity > 0)) line(detail);
    const bool some_targets = !first.targets.empty() && first.targets.size() < result.targets.size();
    // Saved results do not say whether a headline names its target, so only its words can.
    if (some_targets && !mentions(group.headline(), first.targets[0]))
      line("  on " + listed(first.targets, 8));
    if (first.targets.empty() && !result.targets.empty() && first.severity != Severity::note)
      line("  this breaks a promise of the tag or the format; no target is known to be hurt");
  }

  Strings table_;
  bool wrote_ = false;
  bool needs_gap_ = false;
};

}  // namespace

extern const Format text_format{"text", false, make_report<TextReport>};

}  // namespace wheelaudit
