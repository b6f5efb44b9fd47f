// GitHub Actions' workflow commands. A step shows about ten, so each cause gets one.

#include "report/outcome.hpp"
#include "report/told_run.hpp"
#include "wheelaudit/report/escape.hpp"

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
    run_.add(result);
  }

  void finish(const Summary& summary) override {
    for (const Chapter& chapter : run_.chapters())
      for (const Paragraph& paragraph : chapter.paragraphs) annotate(chapter, paragraph);
    if (!options_.settings.config.empty())
      output_.write(log_safe("configuration: " + options_.settings.config) + "\n");
    output_.write(summary_line(run_.with_causes(summary)) + "\n");
  }

 private:
  void annotate(const Chapter& chapter, const Paragraph& paragraph) {
    const Result& result = run_.results()[chapter.holders[0].result];
    const FindingReport& first = paragraph.first();
    auto [headline, lines] = run_.text_of(chapter, paragraph);
    if (chapter.holders.size() > 1) lines.push_back("  in " + run_.titles_of(chapter.holders));
    std::string message = command_data(fmt::format("{}: {}", result.path, headline));
    for (const std::string& line : lines) message += "%0A" + command_data(line);
    annotate(options_.fails(first)                 ? "error"
             : first.severity == Severity::warning ? "warning"
                                                   : "notice",
             result, first.rule, message);
  }

  void annotate(std::string_view level, const Result& result, std::string_view title,
                const std::string& message) {
    output_.write(fmt::format("::{} file={},title={}::{}\n", level,
                              command_property(path_in_checkout(result.path)), command_property(title),
                              message));
  }

  ToldRun run_{options_};
};

}  // namespace

extern const Format github_format{"github", false, make_report<GitHubReport>};

}  // namespace wheelaudit::report
