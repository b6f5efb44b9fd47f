// JUnit XML, with a test case for each input.

#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/report.hpp"
#include "wheelaudit/report/telling.hpp"

namespace wheelaudit::report {

namespace {

class JUnitReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    const std::vector<FindingGroup> groups = group_findings(result);
    std::string text;
    for (const FindingGroup& group : groups) {
      if (!options_.shows(group.first())) continue;
      text += markup_safe(fmt::format("{}[{}]: {}", name_of(group.first().severity), group.first().rule,
                                      group.headline())) +
              "\n";
      for (const std::string& line : tell(group, options_.length()).under_headline())
        text += markup_safe(line) + "\n";
    }
    cases_ += fmt::format(R"(    <testcase classname="wheelaudit.{}" name="{}">)", name_of(result.kind),
                          markup_safe(result.path));
    const auto cause = std::ranges::find(result.findings, false, &FindingReport::is_baselined);
    if (result.verdict == Verdict::error)
      cases_ += fmt::format(R"(<error message="{}">{}</error>)", markup_safe(result.error), text);
    else if (result.verdict == Verdict::fail)
      cases_ += fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                            markup_safe(cause == result.findings.end() ? "" : cause->rule),
                            markup_safe(cause == result.findings.end() ? "" : cause->message), text);
    else if (result.is_unknown())
      cases_ += fmt::format(R"(<skipped message="unknown">{}</skipped>)", text);
    else if (!text.empty())
      cases_ += fmt::format("<system-out>{}</system-out>", text);
    cases_ += "</testcase>\n";
  }

  void finish(const Summary& summary) override {
    const std::string counts = fmt::format(R"(name="wheelaudit" tests="{}" failures="{}" errors="{}")",
                                           summary.inputs, summary.failed, summary.unreadable);
    const std::string& config = options_.settings.config;
    const std::string properties =
        config.empty()
            ? ""
            : fmt::format("    <properties><property name=\"config\" value=\"{}\"/></properties>\n",
                          markup_safe(config));
    output_.write(
        fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} "
                    "skipped=\"{3}\">\n{1}{2}  </testsuite>\n</testsuites>\n",
                    counts, properties, cases_, summary.unknown));
  }

 private:
  std::string cases_;
};

}  // namespace

extern const Format junit_format{"junit", false, make_report<JUnitReport>};

}  // namespace wheelaudit::report
