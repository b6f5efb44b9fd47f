#include "wheelaudit/model/result.hpp"

namespace wheelaudit::inline model {

std::string_view name_of(Impact impact) {
  constexpr std::array<std::string_view, 7> names{"install",  "import",  "program", "use",
                                                  "optional", "promise", "none"};
  return names.at(static_cast<size_t>(impact));
}

std::string_view name_of(ImportOutcome outcome) {
  constexpr std::array<std::string_view, 3> names{"works", "unknown", "fails"};
  return names.at(static_cast<size_t>(outcome));
}

std::string_view name_of(Reach reach) {
  constexpr std::array<std::string_view, 5> names{"import", "module", "program", "guarded", "plugin"};
  return names.at(static_cast<size_t>(reach));
}

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"error", "warning", "note"};
  return names.at(static_cast<size_t>(severity));
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"pass", "fail", "error", "unknown"};
  return names.at(static_cast<size_t>(verdict));
}

std::string FindingReport::detail(const std::string& name) const {
  const std::string* text = std::get_if<std::string>(find_in(details, name));
  return text != nullptr ? *text : "";
}

Strings FindingReport::detail_list(const std::string& name) const {
  const Strings* list = std::get_if<Strings>(find_in(details, name));
  return list != nullptr ? *list : Strings();
}

std::string FindingReport::other_culprit() const {
  if (!details.contains("culprit_version")) return "";
  return std::string(
      trim((culprit == Culprit::python ? "Python" : culprit) + " " + detail("culprit_version")));
}

std::string FindingReport::paragraph() const {
  return join({distribution, rule, std::string(name_of(severity)), is_baselined ? "baselined" : "",
               headline.empty() ? message : headline},
              "\n");
}

size_t Result::count(Severity severity) const {
  return static_cast<size_t>(std::ranges::count(findings, severity, &FindingReport::severity));
}

Strings Result::rules_with(Severity severity) const {
  Strings rules;
  for (const FindingReport& finding : findings)
    if (finding.severity == severity) add_unique(rules, finding.rule);
  return rules;
}

std::vector<PlatformTag> Result::platform_tags() const {
  return transformed(
      tags, [](const std::string& tag) { return PlatformTag::parse(tag.substr(tag.rfind('-') + 1)); });
}

const FindingReport* Result::unknown_on(const std::string& target) const {
  const auto found = std::ranges::find_if(findings, [&](const FindingReport& each) {
    return each.flags.unknown && contains(each.targets, target);
  });
  return found == findings.end() ? nullptr : &*found;
}

bool Result::is_unknown() const {
  return verdict == Verdict::unknown ||
         (verdict == Verdict::pass && std::ranges::any_of(findings, &Flags::unknown, &FindingReport::flags));
}

void Summary::add(const Result& result) {
  ++inputs;
  if (result.kind == InputKind::wheel) ++wheels;
  if (result.kind == InputKind::sdist) ++sdists;
  if (result.verdict == Verdict::fail) ++failed;
  if (result.verdict == Verdict::error) ++unreadable;
  if (result.is_unknown()) ++unknown;
  baselined += static_cast<size_t>(std::ranges::count(result.findings, true, &FindingReport::is_baselined));
  errors += result.count(Severity::error);
  warnings += result.count(Severity::warning);
  notes += result.count(Severity::note);
  ignored += result.ignored;
}

}  // namespace wheelaudit::inline model
