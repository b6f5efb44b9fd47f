#include "wheelaudit/report/outcome.hpp"

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

std::string summary_line(const Summary& summary) {
  Strings outcome;
  if (summary.failed > 0) outcome.push_back(fmt::format("{} failed", summary.failed));
  if (summary.unreadable > 0) outcome.push_back(fmt::format("{} could not be read", summary.unreadable));
  if (outcome.empty()) outcome.push_back(fmt::format("{} passed", summary.inputs));
  Strings counts;
  if (summary.errors > 0) counts.push_back(counted(summary.error_causes, "error"));
  if (summary.warnings > 0) counts.push_back(counted(summary.warning_causes, "warning"));
  if (summary.ignored > 0) counts.push_back(fmt::format("{} ignored", summary.ignored));
  return fmt::format("{} checked: {}{}",
                     counted(summary.inputs, summary.wheels == summary.inputs ? "wheel" : "input"),
                     join(outcome, ", "), counts.empty() ? "" : " (" + join(counts, ", ") + ")");
}

std::string target_cell(const Result& result, const std::string& target, Verdict verdict) {
  if (verdict == Verdict::error) return "unreadable";
  const Finding* worst = nullptr;
  for (const Finding& finding : result.findings) {
    if (finding.severity == Severity::note || !contains(finding.targets, target)) continue;
    const Rule* rule = rule_of(finding);
    if (worst == nullptr || (rule != nullptr && rule->fails_first && finding.severity <= worst->severity))
      worst = &finding;
  }
  if (worst == nullptr) return verdict == Verdict::pass ? "ok" : "FAIL";
  if (verdict == Verdict::pass) return "ok, with warnings";
  const Rule* rule = rule_of(*worst);
  return "FAIL " + (rule != nullptr && rule->label != nullptr ? rule->label(*worst) : worst->rule);
}

}  // namespace wheelaudit
