// GitLab's Code Quality report.
#include "wheelaudit/base/json.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/report/findings.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit::report {

namespace {

class GitLabReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    if (!result.error.empty())
      add_issue(result, {.rule = "unreadable", .key = "unreadable", .message = result.error}, "blocker");
    for (const FindingReport& finding : result.findings)
      if (options_.shows(finding))
        add_issue(result, finding,
                  options_.fails(finding)                 ? "critical"
                  : finding.severity == Severity::warning ? "minor"
                                                          : "info");
  }

  void finish(const Summary& /*summary*/) override { output_.write(dump_json(std::move(issues_), 2) + "\n"); }

 private:
  void add_issue(const Result& result, const FindingReport& finding, const char* severity) {
    issues_.push_back({{"description", printable(one_line(finding))},
                       {"check_name", finding.rule},
                       {"fingerprint", fingerprints_.of(result, finding)},
                       {"severity", severity},
                       {"location", {{"path", path_in_checkout(result.path)}, {"lines", {{"begin", 1}}}}}});
  }

  Json issues_ = Json::array();
  Fingerprints fingerprints_;
};

}  // namespace

extern const Format gitlab_format{"gitlab", false, make_report<GitLabReport>};

}  // namespace wheelaudit::report
