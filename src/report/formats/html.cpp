// One offline page. The results go in as JSON, and its script only ever sets them as text.

#include "report/facts.hpp"
#include "report/outcome.hpp"
#include "report/told_run.hpp"
#include "wheelaudit/base/json.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/to_do.hpp"

namespace wheelaudit::report {

namespace {

std::string as_block(Strings lines) { return join(printable_list(std::move(lines)), "\n"); }

std::string script_data(Json value) { return replace_all(dump_json(std::move(value)), "<", "\\u003c"); }

// pip goes by the most lenient tag, and the loader by the symbols.
std::string glibc_needed(const Result& result) {
  std::optional<Version> by_tags;
  for (const PlatformTag& tag : result.platform_tags())
    if (tag.libc == Libc::glibc) by_tags = std::min(by_tags.value_or(tag.libc_version), tag.libc_version);
  const auto by_symbols = result.needs.find("GLIBC");
  return std::max(by_tags.value_or(Version()),
                  by_symbols == result.needs.end() ? Version() : Version::parse(by_symbols->second))
      .text();
}

Json findings_of(const Result& result) {
  Json findings = Json::array();
  for (const FindingGroup& group : group_findings(result))
    findings.push_back({{"severity", name_of(group.first().severity)},
                        {"baselined", group.first().is_baselined},
                        {"rule", group.first().rule},
                        {"distribution", printable(group.first().distribution)},
                        {"headline", printable(group.headline())},
                        {"details", as_block(tell(group, Length::whole).under_headline())}});
  if (!result.error.empty())
    findings.push_back({{"severity", "error"},
                        {"rule", "unreadable"},
                        {"headline", printable(result.error)},
                        {"details", ""}});
  return findings;
}

class HtmlReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    to_do_.add(result);
    run_.add(result);
    Summary own;
    count_causes(outline({&result, 1}, Folding::optional), own);
    Json cells = Json::array();
    for (const std::string& target : options_.settings.targets) {
      const Cell cell = target_cell(result, target);
      cells.push_back(
          {{"standing", cell.standing ? name_of(*cell.standing) : "none"}, {"text", printable(cell.text)}});
    }
    Strings facts = fact_lines(result);
    append(facts, result.unaudited);
    const bool is_named = result.kind == InputKind::wheel && !result.name.empty();
    rows_.push_back(script_data({{"path", printable(result.path)},
                                 {"name", printable(is_named ? result.name : result.path)},
                                 {"version", printable(is_named ? result.version : "")},
                                 {"tag", printable(result.tags.empty() ? "" : result.tags[0])},
                                 {"standing", name_of(standing_of(result))},
                                 {"glibc", glibc_needed(result)},
                                 {"cpu", printable(result.cpu_level)},
                                 {"cells", cells},
                                 {"findings", findings_of(result)},
                                 {"errors", own.error_causes + (result.error.empty() ? 0 : 1)},
                                 {"warnings", own.warning_causes},
                                 {"facts", as_block(facts)},
                                 {"tree", as_block(library_tree_lines(result))}}));
  }

  void finish(const Summary& summary) override {
    const std::string& config = options_.settings.config;
    const std::string caption =
        summary_line(run_.with_causes(summary)) + (config.empty() ? "" : "; configuration: " + config);
    const Strings leftovers = options_.shard ? Strings() : leftover_lines(summary.leftovers, true);
    const std::string data =
        fmt::format(R"({{"columns":{},"targets":{},"leftovers":{},"broken":{},"imports":{},"rows":[{}]}})",
                    script_data(printable_list(options_.settings.targets)), script_data(describe_targets()),
                    script_data(printable_list(leftovers)), script_data(describe_broken()),
                    script_data(describe_imports()), join(rows_, ",\n"));
    output_.write(fmt::format(
        fmt::runtime(embedded("page.html")), fmt::arg("style", embedded("page.css")),
        fmt::arg("script", fmt::format("{}{}{}{}", embedded("elements.js"), embedded("pictures.js"),
                                       embedded("imports.js"), embedded("page.js"))),
        fmt::arg("summary", markup_safe(caption)), fmt::arg("data", data)));
  }

 private:
  // Each cause that stops an import or a command, errors first.
  Json describe_broken() const {
    std::vector<Json> causes;
    for (const Chapter& chapter : run_.chapters()) {
      for (const Paragraph& paragraph : chapter.paragraphs) {
        const FindingGroup& group = paragraph.groups[0];
        const FindingReport& worst = group.worst();
        const Telling telling = tell(group, Length::brief, run_.remarks_on(chapter, group));
        if (paragraph.is_folded || telling.lead.empty() || worst.breaks.empty() || worst.is_baselined)
          continue;
        const std::string holders = run_.titles_of(chapter.holders);
        const std::string other = worst.other_culprit();
        causes.push_back({{"severity", name_of(worst.severity)},
                          {"lead", printable(telling.lead)},
                          {"holders", printable(holders)},
                          {"rule", worst.rule},
                          {"headline", printable(group.headline())},
                          {"way", printable_list(worst.chain)},
                          {"culprit", printable(other.empty() && !worst.culprit.empty() ? holders : other)},
                          {"advice", printable_list(telling.details)}});
      }
    }
    std::ranges::stable_partition(causes, [](const Json& cause) { return cause["severity"] == "error"; });
    return causes;
  }

  // The worst outcome of each module on any target. One that fails with no error to show for it is meant to.
  Json describe_imports() const {
    std::set<std::string_view> told;
    for (const Result& result : run_.results())
      for (const FindingReport& finding : result.findings)
        if (finding.severity != Severity::note) told.insert(finding.key);
    std::map<std::string_view, const ImportReport*> worst;
    for (const Result& result : run_.results())
      for (const ImportReport& import : result.imports)
        if (const ImportReport*& known = worst[import.module];
            known == nullptr || import.outcome > known->outcome)
          known = &import;
    Json imports = Json::array();
    for (const auto& [module, import] : worst) {
      const bool is_excused =
          import->outcome == ImportOutcome::fails &&
          std::ranges::none_of(import->causes, [&](const std::string& key) { return told.contains(key); });
      imports.push_back({{"module", printable(module)},
                         {"outcome", is_excused ? "excused" : name_of(import->outcome)},
                         {"isAsked", contains(options_.settings.imports, module)}});
    }
    return imports;
  }

  Json describe_targets() const {
    const std::vector<ToDoList> lists = to_do_.lists();
    Json targets = Json::array();
    for (const TargetReport& target : options_.targets) {
      const auto found = std::ranges::find(lists, target.name, &ToDoList::target);
      const ToDoList list = found == lists.end() ? ToDoList() : *found;
      Json rows = Json::array();
      for (const ToDoRow& row : rows_of(list, false)) rows.push_back(printable_list({row.subject, row.gain}));
      targets.push_back({{"name", printable(target.name)},
                         {"description", printable(describe_target(target))},
                         {"stacks", printable_list(target.stacks)},
                         {"glibc", target.libc == "glibc" ? printable(target.libc_version) : ""},
                         {"cpu", printable(target.cpu_level)},
                         {"toDo", rows},
                         {"command", printable(list.command)}});
    }
    return targets;
  }

  ToldRun run_{options_};
  ToDo to_do_{options_.targets};
  Strings rows_;
};

}  // namespace

extern const Format html_format{"html", true, make_report<HtmlReport>};

}  // namespace wheelaudit::report
