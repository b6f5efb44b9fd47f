#include "wheelaudit/report/findings.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/report/columns.hpp"
#include "wheelaudit/report/key.hpp"

namespace wheelaudit::report {

namespace {

constexpr size_t members_shown = 5;
constexpr size_t evidence_shown = 8;
constexpr size_t helps_shown = 8;

void add_evidence(const Strings& evidence, bool whole, Strings& lines) {
  const size_t shown = whole || evidence.size() <= evidence_shown + 1 ? evidence.size() : evidence_shown;
  for (const std::string& line :
       align_columns({evidence.begin(), evidence.begin() + static_cast<std::ptrdiff_t>(shown)}))
    lines.push_back("    " + line);
  if (shown < evidence.size()) lines.push_back(fmt::format("    and {} more", evidence.size() - shown));
}

}  // namespace

const FindingReport& FindingGroup::worst() const {
  return **std::ranges::min_element(findings, {}, [](const FindingReport* finding) {
    return std::tuple(finding->impact, finding->chain.empty(), -std::ssize(finding->breaks),
                      finding->chain.size());
  });
}

Strings FindingGroup::broken() const {
  const Impact impact = worst().impact.value_or(Impact::none);
  Strings names;
  for (const FindingReport* finding : findings)
    if (finding->impact == impact) append(names, finding->breaks);
  return outermost_modules(std::move(names));
}

Strings outermost_modules(Strings names) {
  sort_unique(names);
  Strings outermost;
  for (const std::string& name : names) {
    size_t dot = name.find('.');
    while (dot != std::string::npos &&
           !std::ranges::binary_search(names, std::string_view(name).substr(0, dot), std::less{}))
      dot = name.find('.', dot + 1);
    if (dot == std::string::npos) outermost.push_back(name);
  }
  return outermost;
}

std::vector<FindingGroup> group_findings(const Result& result) {
  std::vector<FindingGroup> groups;
  std::unordered_map<std::string, size_t> by_cause;
  for (const FindingReport& finding : result.findings) {
    const auto [group, added] = by_cause.try_emplace(finding.paragraph(), groups.size());
    if (added) groups.emplace_back();
    groups[group->second].findings.push_back(&finding);
  }
  std::vector<std::tuple<std::string_view, Severity, std::optional<Impact>, std::ptrdiff_t, size_t>> order;
  order.reserve(groups.size());
  for (const FindingGroup& group : groups)
    order.emplace_back(group.first().distribution, group.first().severity, group.worst().impact,
                       -std::ssize(group.broken()), order.size());
  std::ranges::sort(order);
  return transformed(order, [&](const auto& key) { return std::move(groups[std::get<size_t>(key)]); });
}

Strings group_details(const FindingGroup& group, bool whole) {
  Strings lines;
  for (const std::string& line : breakage_lines(group, whole)) lines.push_back("  " + line);
  append(lines, cause_details(group, whole));
  return lines;
}

Strings cause_details(const FindingGroup& group, bool whole) {
  std::vector<std::pair<std::string, Strings>> members;
  Strings helps;
  std::unordered_set<std::string_view> seen_helps;
  std::unordered_map<std::string_view, size_t> places;
  std::unordered_set<std::string> seen_evidence;
  for (const FindingReport* finding : group.findings) {
    const auto [place, is_new] = places.try_emplace(finding->member, members.size());
    if (is_new) members.emplace_back(finding->member, Strings());
    if (!whole && finding->flags.implied) continue;
    // The wheels of one release have the same members.
    if (seen_evidence.insert(finding->member + "\n" + finding->message).second)
      append(members[place->second].second, finding->evidence);
    if (!finding->help.empty() && seen_helps.insert(finding->help).second) helps.push_back(finding->help);
  }
  Strings lines;
  const size_t shown = whole || members.size() <= members_shown + 1 ? members.size() : members_shown;
  for (size_t i = 0; i < shown; ++i) {
    if (!members[i].first.empty()) lines.push_back("  " + members[i].first);
    // Members in a row that have the same evidence share it.
    if (i + 1 == shown || members[i + 1].second != members[i].second)
      add_evidence(members[i].second, whole, lines);
  }
  if (shown < members.size())
    lines.push_back(fmt::format("  and {} more members (-v shows all)", members.size() - shown));
  if (!group.worst().consequence.empty()) lines.push_back("  " + group.worst().consequence);
  const size_t helps_told = whole ? helps.size() : std::min(helps.size(), helps_shown);
  for (size_t i = 0; i < helps_told; ++i) lines.push_back("  help: " + helps[i]);
  if (helps_told < helps.size())
    lines.push_back(fmt::format("  and {} more (-v shows all)", helps.size() - helps_told));
  return lines;
}

Strings brief_details(const FindingGroup& group) {
  const FindingReport& worst = group.worst();
  // A headline that several findings share leaves out the version or the symbol.
  Strings versions;
  Strings helps;
  for (const FindingReport* finding : group.findings) {
    if (finding->flags.implied) continue;
    versions.push_back(finding->detail(finding->details.contains("installed") ? "requirement" : "needed"));
    if (!finding->help.empty() && helps.size() < 2) add_unique(helps, finding->help);
  }
  sort_unique(versions);
  std::erase(versions, "");
  Strings parts{breakage_in_short(group)};
  if (!versions.empty())
    parts.push_back("needs " + listed(versions));
  else if (!worst.evidence.empty() && worst.details.contains("symbols"))
    parts.push_back(replace_all(worst.evidence[0], "\t", ", "));
  else if (parts[0].empty() && !worst.member.empty() && !worst.details.contains("requirement"))
    parts.push_back("in " + worst.member);
  std::erase(parts, "");
  Strings lines;
  if (!parts.empty()) lines.push_back("  " + join(parts, ": "));
  for (const std::string& help : helps) lines.push_back("  help: " + help);
  return lines;
}

std::string one_line(const FindingReport& finding) {
  return fmt::format("{}{}{}{}", finding.member.empty() ? "" : finding.member + ": ", finding.message,
                     finding.breaks.empty() ? "" : "; at stake: " + listed(finding.breaks),
                     finding.help.empty() ? "" : "; help: " + finding.help);
}

std::string Fingerprints::of(const Result& result, const FindingReport& finding) {
  const std::string input = is_distribution(result.kind) && !result.name.empty()
                                ? normal_project_name(result.name) + " " + join(result.tags, " ")
                                : path_in_checkout(result.path);
  const std::string identity =
      join({input, finding.distribution, key_of(finding), join(finding.targets, " ")}, "\n");
  return formats::to_hex(formats::sha256(valid_utf8(fmt::format("{}\n{}", identity, given_[identity]++))))
      .substr(0, 32);
}

std::string path_in_checkout(const std::string& path) {
  if (!net::scheme_of(path).empty()) return path;
  const std::string absolute = absolute_path(path);
  for (const std::string& root :
       {environment_variable("CI_PROJECT_DIR"), environment_variable("GITHUB_WORKSPACE"), real_path(".")}) {
    if (!root.starts_with('/') || root == "/") continue;
    for (const std::string& form : {normal_path(root), real_path(root)})
      if (is_within(absolute, form)) return absolute == form ? "." : relative_path(absolute, form);
  }
  return path;
}

}  // namespace wheelaudit::report
