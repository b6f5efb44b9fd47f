// GitHub Actions' workflow commands. A step shows about ten, so each cause gets one.

#include "report/outcome.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/findings.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit::report {

namespace {

std::string command_data(std::string_view text) { return replace_all(log_safe(text), "%", "%25"); }

std::string command_property(std::string_view text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

class GitHubReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    if (!result.error.empty()) annotate("error", result, "unreadable", command_data(result.error));
    for (const FindingGroup& group : group_findings(result)) {
      const FindingReport& first = group.first();
      if (!is_shown(first)) continue;
      std::string message = command_data(fmt::format("{}: {}", result.path, group.headline()));
      for (const std::string& line : group_details(group, false)) message += "%0A" + command_data(line);
      annotate(fails(first)                          ? "error"
               : first.severity == Severity::warning ? "warning"
                                                     : "notice",
               result, first.rule, message);
    }
  }

  void finish(const Summary& summary) override {
    if (!options_.settings.config.empty())
      output_.write(log_safe("configuration: " + options_.settings.config) + "\n");
    output_.write(summary_line(summary) + "\n");
  }

 private:
  void annotate(std::string_view level, const Result& result, std::string_view title,
                const std::string& message) {
    output_.write(fmt::format("::{} file={},title={}::{}\n", level,
                              command_property(path_in_checkout(result.path)), command_property(title),
                              message));
  }
};

}  // namespace

extern const Format github_format{"github", false, make_report<GitHubReport>};

}  // namespace wheelaudit::report
