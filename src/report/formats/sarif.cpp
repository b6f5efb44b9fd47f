// SARIF 2.1.0, for code scanning.

#include "wheelaudit/base/json.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/report/findings.hpp"
#include "wheelaudit/report/report.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::report {

namespace {

std::string as_uri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  if (net::is_web_address(path)) {  // only its last part has been decoded
    uri = path.substr(0, std::min(path.rfind('/'), path.find('#')));
    path.remove_prefix(uri.size());
  }
  return uri + net::percent_encoded(valid_utf8(path), [](char c) {
           return !is_alphanumeric(c) && !mentions("/-._~", {&c, 1});
         });
}

// Brackets make links in a message, and braces make placeholders.
Json sarif_message(std::string_view text) {
  std::string safe = printable(text);
  for (const auto& [from, to] :
       {std::pair("\\", "\\\\"), {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    safe = replace_all(safe, from, to);
  return {{"text", safe}};
}

// A wheel has no lines, but GitHub requires all four ends of a region.
Json sarif_location(const Result& result, const std::string& member) {
  Json location{{"physicalLocation",
                 {{"artifactLocation", {{"uri", as_uri(path_in_checkout(result.path))}}},
                  {"region", {{"startLine", 1}, {"startColumn", 1}, {"endLine", 1}, {"endColumn", 1}}}}}};
  if (!member.empty())
    location["logicalLocations"] = Json::array({{{"name", printable(member)}, {"kind", "module"}}});
  return Json::array({location});
}

// GitHub tracks an alert only by the second.
Json sarif_fingerprints(const std::string& print) {
  return {{"wheelaudit/v1", print}, {"primaryLocationLineHash", print}};
}

class SarifReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    if (!result.error.empty())
      notifications_.push_back({{"level", "error"}, {"message", sarif_message(result.error)}});
    for (const FindingReport& finding : result.findings) {
      results_.push_back({{"ruleId", finding.rule},
                          {"level", options_.fails(finding) ? "error"
                                    : finding.is_baselined  ? "note"
                                                            : name_of(finding.severity)},
                          {"message", sarif_message(one_line(finding))},
                          {"locations", sarif_location(result, finding.member)},
                          {"partialFingerprints", sarif_fingerprints(fingerprints_.of(result, finding))}});
      if (!options_.settings.baseline.empty() && finding.severity != Severity::note)
        results_.back()["baselineState"] = finding.is_baselined ? "unchanged" : "new";
    }
  }

  void finish(const Summary& summary) override {
    Json rules = Json::array();
    for (const rules::Rule* rule : systems::all_rules())
      rules.push_back({{"id", rule->id},
                       {"shortDescription", {{"text", rule->summary}}},
                       {"fullDescription", {{"text", rule->explanation}}},
                       {"help",
                        {{"text", fmt::format("{}\n\nExample: {}\nFix: {}", rule->explanation,
                                              rule->example.fault, rule->example.fix)}}}});
    Json run{
        {"tool", {{"driver", {{"name", "wheelaudit"}, {"version", WHEELAUDIT_VERSION}, {"rules", rules}}}}},
        {"invocations", Json::array({{{"executionSuccessful", summary.unreadable == 0},
                                      {"toolExecutionNotifications", notifications_}}})},
        {"results", std::move(results_)}};
    if (!options_.settings.config.empty()) run["properties"] = {{"config", options_.settings.config}};
    output_.write(dump_json({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                             {"version", "2.1.0"},
                             {"runs", Json::array({std::move(run)})}},
                            2) +
                  "\n");
  }

 private:
  Json results_ = Json::array();
  Json notifications_ = Json::array();
  Fingerprints fingerprints_;
};

}  // namespace

extern const Format sarif_format{"sarif", false, make_report<SarifReport>};

}  // namespace wheelaudit::report
