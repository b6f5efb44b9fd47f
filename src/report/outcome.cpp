#include "report/outcome.hpp"

#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::report {

namespace {

std::string label_of(const FindingReport& finding) {
  const rules::Rule* rule = systems::rule_named(finding.rule);
  return rule != nullptr && rule->label != nullptr ? rule->label(finding) : finding.rule;
}

}  // namespace

std::string summary_line(const Summary& summary) {
  Strings outcome;
  if (summary.failed > 0) outcome.push_back(fmt::format("{} failed", summary.failed));
  if (summary.unreadable > 0) outcome.push_back(fmt::format("{} could not be read", summary.unreadable));
  if (outcome.empty() && (summary.inputs > summary.unknown || summary.unknown == 0))
    outcome.push_back(fmt::format("{} passed", summary.inputs - summary.unknown));
  if (summary.unknown > 0) outcome.push_back(fmt::format("{} unknown", summary.unknown));
  Strings counts;
  if (summary.error_causes > 0) counts.push_back(counted(summary.error_causes, "error"));
  if (summary.warning_causes > 0) counts.push_back(counted(summary.warning_causes, "warning"));
  if (summary.baselined_causes > 0)
    counts.push_back(fmt::format("{} in the baseline", summary.baselined_causes));
  if (summary.ignored > 0) counts.push_back(fmt::format("{} ignored", summary.ignored));
  const char* noun = summary.wheels == summary.inputs                    ? "wheel"
                     : summary.wheels + summary.sdists == summary.inputs ? "file"
                                                                         : "input";
  return fmt::format("{} checked: {}{}", counted(summary.inputs, noun), join(outcome, ", "),
                     counts.empty() ? "" : " (" + join(counts, ", ") + ")");
}

Strings leftover_lines(const Leftovers& leftovers, bool whole) {
  constexpr size_t most_shown = 5;
  const Strings& stale = leftovers.stale_baseline;
  const size_t shown = whole || stale.size() <= most_shown + 1 ? stale.size() : most_shown;
  Strings lines;
  for (size_t i = 0; i < shown; ++i) lines.push_back("this baseline entry no longer matches: " + stale[i]);
  if (shown < stale.size())
    lines.push_back(fmt::format("nor do {} more (-v shows all)", stale.size() - shown));
  for (const std::string& ignore : leftovers.unused_ignores)
    lines.push_back("this ignore matches nothing: " + ignore);
  return lines;
}

std::string_view name_of(Standing standing) {
  constexpr std::array<std::string_view, 6> names{"unreadable", "fail",      "unknown",
                                                  "warning",    "baselined", "ok"};
  return names.at(static_cast<size_t>(standing));
}

Standing standing_of(const Result& result) {
  if (result.is_unknown()) return Standing::unknown;
  if (result.verdict != Verdict::pass)
    return result.verdict == Verdict::fail ? Standing::fail : Standing::unreadable;
  Standing worst = Standing::ok;
  for (const FindingReport& finding : result.findings)
    if (finding.severity != Severity::note)
      worst = std::min(worst, finding.is_baselined ? Standing::baselined : Standing::warning);
  return worst;
}

Cell target_cell(const Result& result, const std::string& target) {
  const auto judged =
      std::ranges::find_if(result.targets, [&](const auto& each) { return each.first == target; });
  if (judged == result.targets.end()) return {std::nullopt, "-"};
  if (judged->second == Verdict::error) return {Standing::unreadable, "unreadable"};
  const FindingReport* worst = nullptr;
  const FindingReport* baselined = nullptr;
  for (const FindingReport& finding : result.findings) {
    if (finding.severity == Severity::note || !contains(finding.targets, target)) continue;
    const rules::Rule* rule = systems::rule_named(finding.rule);
    if (finding.is_baselined)
      baselined = baselined != nullptr ? baselined : &finding;
    else if (worst == nullptr ||
             (rule != nullptr && rule->fails_first && finding.severity <= worst->severity))
      worst = &finding;
  }
  if (judged->second == Verdict::fail)
    return {Standing::fail, worst == nullptr ? "FAIL" : "FAIL " + label_of(*worst)};
  if (baselined != nullptr && baselined->severity == Severity::error)
    return {Standing::baselined, "known failure: " + label_of(*baselined)};
  if (const FindingReport* open = result.unknown_on(target))
    return {Standing::unknown,
            "unknown: " +
                (open->details.contains("library") ? "needs " + open->detail("library") : label_of(*open))};
  if (judged->second == Verdict::unknown) return {Standing::unknown, "unknown"};
  if (worst != nullptr) return {Standing::warning, "ok, with warnings"};
  return baselined != nullptr ? Cell{Standing::baselined, "ok, with known warnings"}
                              : Cell{Standing::ok, "ok"};
}

std::string describe_target(const TargetReport& target) {
  Strings known{target.system, target.libc + " " + target.libc_version,
                target.cpu_level.empty() ? target.architecture : target.cpu_level,
                target.python.empty() ? "" : "Python " + target.python};
  append(known, target.gpus);
  std::erase(known, "");
  Strings unknown;
  if (!target.knows_libraries) unknown.emplace_back("other libraries");
  if (target.cpu_level.empty()) unknown.emplace_back("CPU");
  if (target.python.empty()) unknown.emplace_back("Python");
  return join(known, ", ") + (unknown.empty() ? "" : "; not known: its " + listed(unknown));
}

}  // namespace wheelaudit::report
