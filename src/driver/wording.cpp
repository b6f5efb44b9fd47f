// Puts the words of a finding together for its reader. Nothing changes them afterwards.
#include "driver/advice.hpp"
#include "driver/findings.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/report/key.hpp"

namespace wheelaudit::driver {

namespace {

void quote_messages(Finding& finding) {
  std::string& consequence = finding.cause.consequence;
  if (const auto& [quote, is_certain] = finding.loader_says; !quote.empty()) {
    finding.details["loader_says"] = quote;
    if (consequence.empty())
      consequence = fmt::format("the loader {} say: {}", is_certain ? "will" : "may", quote);
  }
  if (const auto& [quote, is_certain] = finding.python_says; !quote.empty() && consequence.empty())
    consequence = fmt::format("Python {} say: {}", is_certain ? "will" : "may", quote);
}

// Unless the rule knows better, a project answers for its own files. Damage befalls any release.
std::string culprit_of(const Finding& finding, const Package* holder) {
  if (finding.culprit) return finding.culprit->project;
  const bool is_damage = systems::rule_named(finding.rule)->ignoring == rules::Rule::Ignoring::never ||
                         (finding.rule == "record-mismatch" && !finding.distribution.empty());
  return holder == nullptr || is_damage ? "" : normal_project_name(holder->name.project);
}

FindingReport word_for(bool installer, Advisor& advisor, Finding finding) {
  const std::string for_builder = advisor.for_builder(finding);
  std::string help = installer ? advisor.for_installer(finding) : for_builder;
  if (help != for_builder && !for_builder.empty()) finding.details["maintainer_help"] = for_builder;
  if (advisor.is_library_of_conda(finding)) {
    finding.details.erase("package");
    finding.details["supplier"] = std::string("conda");
  }
  if (installer && finding.is_for_builder) finding.severity = Severity::note;
  if (finding.culprit && !finding.culprit->project.empty())
    finding.details["culprit_version"] = finding.culprit->version;
  quote_messages(finding);
  std::string culprit = culprit_of(finding, advisor.holder_of(finding));
  Cause& cause = finding.cause;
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
          .chain = std::move(finding.chain),
          .culprit = std::move(culprit),
          .cure = std::move(finding.cure)};
}

}  // namespace

std::vector<FindingReport> word_alone(Findings findings) {
  Advisor advisor(nullptr, "", false);
  return transformed(with_impact(std::move(findings), nullptr),
                     [&](const Finding& finding) { return word_for(/*installer=*/false, advisor, finding); });
}

std::vector<FindingReport> word_findings(Findings findings, const Tree& tree, const Job& job) {
  const Criteria& criteria = job.criteria;
  Advisor advisor(&tree, job.input.path, job.is_of_installation());
  std::vector<FindingReport> reports;
  reports.reserve(findings.size());
  for (Finding& finding : findings) {
    // In an environment, a finding belongs to the distribution that installed its member.
    if (!tree.is_complete())
      finding.distribution.clear();
    else if (finding.distribution.empty())
      if (const Package* holder = advisor.holder_of(finding)) finding.distribution = holder->name.project;
    const bool is_of_a_binding_tag = criteria.fail_on == FailOn::promise && finding.targets.empty();
    // Only whoever puts an installation together can part two releases that do not get on.
    const bool is_of_the_mix = job.is_of_installation() && finding.culprit && !criteria.rules.upload;
    const bool installer = (criteria.for_installer && !is_of_a_binding_tag) || is_of_the_mix;
    reports.push_back(word_for(installer, advisor, std::move(finding)));
  }
  return reports;
}

}  // namespace wheelaudit::driver
