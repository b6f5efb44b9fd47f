// Puts the words of a finding together for its reader. Nothing changes them afterwards.
#include "driver/findings.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/report/key.hpp"

namespace wheelaudit::driver {

namespace {

// Source that could not be read excuses nothing, so the reader is told that it might have.
std::string with_doubt(const Finding& finding, const std::string& advice) {
  if (finding.unread_code.empty()) return advice;
  return advice.empty() ? finding.unread_code
                        : fmt::format("{}; if it does not, {}", finding.unread_code, advice);
}

// What only the tag or the format suffers from is nothing that an installer has to mend.
std::string help_for_installer(const Finding& finding) {
  const Cause& cause = finding.cause;
  const std::string remedy(cause.remedy.empty() ? systems::rule_named(finding.rule)->remedy : cause.remedy);
  if (remedy.empty() || remedy == cause.help) return with_doubt(finding, cause.help);
  const bool is_harmless =
      finding.impact == Impact::promise || (finding.severity == Severity::note && cause.remedy.empty());
  return is_harmless ? "" : with_doubt(finding, remedy);
}

FindingReport word_for(bool installer, Finding finding) {
  Cause& cause = finding.cause;
  const std::string for_builder = with_doubt(finding, cause.help);
  std::string help = installer ? help_for_installer(finding) : for_builder;
  if (help != for_builder && !for_builder.empty()) finding.details["maintainer_help"] = for_builder;
  if (const auto& [quote, is_certain] = finding.loader_says; !quote.empty()) {
    finding.details["loader_says"] = quote;
    if (cause.consequence.empty())
      cause.consequence = fmt::format("the loader {} say: {}", is_certain ? "will" : "may", quote);
  }
  if (const auto& [quote, is_certain] = finding.python_says; !quote.empty() && cause.consequence.empty())
    cause.consequence = fmt::format("Python {} say: {}", is_certain ? "will" : "may", quote);
  return {.rule = std::string(finding.rule),
          .key = report::key_of(finding.rule, cause, finding.member),
          .severity = finding.severity,
          .member = std::move(finding.member),
          .targets = std::move(finding.targets),
          .message = std::move(cause.message),
          .help = std::move(help),
          .details = std::move(finding.details),
          .flags = finding.flags,
          .headline = std::move(cause.headline),
          .evidence = std::move(finding.evidence),
          .consequence = std::move(cause.consequence),
          .distribution = std::move(finding.distribution),
          .impact = finding.impact,
          .breaks = std::move(finding.breaks),
          .chain = std::move(finding.chain)};
}

}  // namespace

std::vector<FindingReport> word_alone(Findings findings) {
  return transformed(with_impact(std::move(findings), nullptr),
                     [](const Finding& finding) { return word_for(/*installer=*/false, finding); });
}

std::vector<FindingReport> word_findings(Findings findings, const Tree& tree, const Criteria& criteria) {
  std::vector<FindingReport> reports;
  reports.reserve(findings.size());
  for (Finding& finding : findings) {
    // In an environment, a finding belongs to the distribution that installed its member.
    if (!tree.is_complete())
      finding.distribution.clear();
    else if (finding.distribution.empty())
      if (const File* file = rules::member_of(tree, finding); file != nullptr && file->package != nullptr)
        finding.distribution = file->package->name.project;
    const bool is_of_a_binding_tag = criteria.fail_on == FailOn::promise && finding.targets.empty();
    reports.push_back(word_for(criteria.for_installer && !is_of_a_binding_tag, std::move(finding)));
  }
  return reports;
}

}  // namespace wheelaudit::driver
