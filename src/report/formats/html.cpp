// One offline page. The results go in as JSON, and its script only ever sets them as text.

#include "wheelaudit/json/document.hpp"
#include "wheelaudit/model/embedded.hpp"
#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/facts.hpp"
#include "wheelaudit/report/findings.hpp"
#include "wheelaudit/report/outcome.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit {

namespace {

std::string as_block(Strings lines) {
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

std::string script_data(Json value) { return replace_all(dump_json(std::move(value)), "<", "\\u003c"); }

class HtmlReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    Json findings = Json::array();
    for (const FindingGroup& group : group_findings(result))
      findings.push_back({{"severity", name_of(group.first().severity)},
                          {"rule", group.first().rule},
                          {"headline", printable(group.headline())},
                          {"details", as_block(group_details(group, true))}});
    if (!result.error.empty())
      findings.push_back({{"severity", "error"},
                          {"rule", "unreadable"},
                          {"headline", printable(result.error)},
                          {"details", ""}});
    Json cells = Json::array();
    if (!options_.settings.targets.empty())
      for (const auto& [target, verdict] : result.targets)
        cells.push_back(
            {{"verdict", name_of(verdict)}, {"text", printable(target_cell(result, target, verdict))}});
    Strings facts = fact_lines(result);
    append(facts, result.unaudited);
    rows_.push_back(script_data({{"path", printable(result.path)},
                                 {"verdict", name_of(result.verdict)},
                                 {"meets", result.lowest_tag},
                                 {"cells", cells},
                                 {"findings", findings},
                                 {"facts", as_block(facts)},
                                 {"tree", as_block(library_tree_lines(result))}}));
  }

  void finish(const Summary& summary) override {
    const std::string& config = options_.settings.config;
    const std::string caption = summary_line(summary) + (config.empty() ? "" : "; configuration: " + config);
    const std::string data = fmt::format(R"({{"targets":{},"rows":[{}]}})",
                                         script_data(options_.settings.targets), join(rows_, ",\n"));
    output_.write(fmt::format(fmt::runtime(embedded("page.html")), fmt::arg("style", embedded("page.css")),
                              fmt::arg("script", embedded("page.js")),
                              fmt::arg("summary", markup_safe(caption)), fmt::arg("data", data)));
  }

 private:
  Strings rows_;
};

}  // namespace

extern const Format html_format{"html", true, make_report<HtmlReport>};

}  // namespace wheelaudit
