#include "wheelaudit/report/telling.hpp"

#include "wheelaudit/report/columns.hpp"

namespace wheelaudit::report {

namespace {

constexpr size_t most_lines = 6;

// Most warnings are no sign that anything will fail to load.
bool may_fail(const FindingReport& finding) {
  const auto has = [&](const char* detail) { return finding.details.contains(detail); };
  return finding.severity == Severity::error || finding.flags.unknown ||
         std::ranges::any_of(std::array{"loader_says", "module", "level", "numpy"}, has);
}

// "import a, and also b and c", or "parts of a: import a.x, a.y and 9 more".
std::string what_breaks(const FindingGroup& group, size_t most) {
  const FindingReport& worst = group.worst();
  Strings names = group.broken();
  // The way starts at "import NAME", or at a command.
  std::ranges::stable_partition(names, [&](const std::string& name) {
    return !worst.chain.empty() && (worst.chain[0] == "import " + name || worst.chain[0] == name);
  });
  const std::string_view how = worst.impact == Impact::program ? ""
                               : worst.impact == Impact::use   ? "the use of "
                                                               : "import ";
  const std::string package = std::string(before(names[0], ".")) + ".";
  const auto is_inside = [&](const std::string& name) { return name.starts_with(package); };
  if (names.size() > 1 && worst.impact != Impact::program && std::ranges::all_of(names, is_inside))
    return fmt::format("parts of {}: {}{}", before(package, "."), how, listed(names, most));
  return fmt::format("{}{}{}", how, names[0],
                     names.size() == 1 ? "" : ", and also " + listed({names.begin() + 1, names.end()}, most));
}

std::string lead_of(const FindingGroup& group, Length length) {
  const FindingReport& worst = group.worst();
  if (worst.impact == Impact::optional && worst.severity == Severity::error)
    return "breaks only an optional part";
  if (worst.breaks.empty() || !may_fail(worst)) return "";
  const std::string culprit = worst.other_culprit();
  return fmt::format("{} {}{}", worst.severity == Severity::error ? "breaks" : "may break",
                     what_breaks(group, length == Length::whole ? SIZE_MAX : 3),
                     culprit.empty() ? "" : "; the culprit is " + culprit);
}

// Advice that names a package to install comes first, and then that of the worst finding.
Strings helps_of(const FindingGroup& group, Length length) {
  std::vector<const FindingReport*> findings = group.findings;
  std::ranges::stable_sort(findings, {}, [worst = &group.worst()](const FindingReport* each) {
    return std::pair(!each->details.contains("package"), each->member != worst->member);
  });
  Strings helps;
  std::unordered_set<std::string_view> seen;
  for (const FindingReport* finding : findings) {
    if (finding->help.empty() || (finding->flags.implied && length != Length::whole)) continue;
    // One cure suits every requirement.
    if (seen.insert(finding->cure.empty() || length == Length::whole ? std::string_view(finding->help) : "")
            .second)
      helps.push_back("  help: " + finding->help);
  }
  return helps;
}

Strings every_member(const FindingGroup& group) {
  std::vector<std::pair<std::string, Strings>> members;
  std::unordered_map<std::string_view, size_t> places;
  std::unordered_set<std::string> seen;
  for (const FindingReport* finding : group.findings) {
    const auto [place, is_new] = places.try_emplace(finding->member, members.size());
    if (is_new) members.emplace_back(finding->member, Strings());
    // The wheels of one release have the same members.
    if (seen.insert(finding->member + "\n" + finding->message).second)
      append(members[place->second].second, finding->evidence);
  }
  Strings lines;
  for (size_t i = 0; i < members.size(); ++i) {
    if (!members[i].first.empty()) lines.push_back("  " + members[i].first);
    // Members in a row that have the same evidence share it.
    if (i + 1 == members.size() || members[i + 1].second != members[i].second)
      for (const std::string& line : align_columns(members[i].second)) lines.push_back("    " + line);
  }
  return lines;
}

// A finding's first line of evidence says the most, unless it is an address or a place that was searched.
std::string main_evidence(const FindingReport& finding) {
  const bool cites_code = finding.details.contains("address") && finding.evidence.size() == 1;
  return finding.evidence.empty() || finding.flags.implied || cites_code || finding.details.contains("tried")
             ? ""
             : replace_all(finding.evidence[0], "\t", " ");
}

// "demo/_ext.so: uses AVX (and 3 more files)".
std::string one_member(const FindingGroup& group) {
  const std::string& member = group.worst().member;
  std::set<std::string_view> members;
  Strings evidence;
  for (const FindingReport* finding : group.findings) {
    members.insert(finding->member);
    if (finding->member != member || evidence.size() == 3) continue;
    if (const std::string line = main_evidence(*finding); !mentions(group.headline(), line))
      add_unique(evidence, line);
  }
  Strings parts{member, join(evidence, "; ")};
  std::erase(parts, "");
  const std::string more =
      members.size() > 1 ? fmt::format(" (and {})", counted(members.size() - 1, "more file")) : "";
  return parts.empty() ? "" : fmt::format("  {}{}", join(parts, ": "), more);
}

// Such as the line of source that uses a symbol, or a condition under which the fault shows.
std::string further_evidence(const FindingReport& finding) {
  Strings lines;
  for (const std::string& line : finding.evidence | std::views::drop(1))
    if (lines.size() < 2 && !mentions(line, " 0x") && !line.starts_with("tried "))
      lines.push_back(replace_all(trim(line), "\t", " "));
  return lines.empty() ? "" : "    " + join(lines, "; ");
}

Strings short_way(Strings steps) {
  constexpr std::string_view site = "/site-packages/";
  for (std::string& step : steps)
    if (const size_t at = step.find(site); at != std::string::npos) step.erase(0, at + site.size());
  if (steps.size() > 6) *steps.erase(steps.begin() + 2, steps.end() - 4) = "...";
  return steps;
}

std::string other_faults(const FindingGroup& group) {
  Strings rules;
  for (const FindingReport* finding : group.of_same_culprit) add_unique(rules, finding->rule);
  return rules.empty()
             ? ""
             : fmt::format("  this culprit also causes other findings: {} (-v shows them)", listed(rules));
}

std::string indented(const std::string& line) { return line.empty() ? "" : "  " + line; }

}  // namespace

Strings Telling::under_headline() const {
  Strings lines{indented(lead), indented(indented(way))};
  std::erase(lines, "");
  append(lines, details);
  return lines;
}

Telling tell(const FindingGroup& group, Length length, const Strings& remarks) {
  const FindingReport& worst = group.worst();
  Telling telling{.lead = lead_of(group, length)};
  if (!telling.lead.empty() && is_breakage(*worst.impact) && worst.chain.size() > 1)
    telling.way = join(length == Length::whole ? worst.chain : short_way(worst.chain), " -> ");
  Strings helps = helps_of(group, length);
  std::string consequence = indented(worst.consequence);
  Strings& details = telling.details;
  if (length == Length::whole) {
    details = every_member(group);
    details.push_back(consequence);
    append(details, helps);
  } else {
    helps.resize(2);
    std::string member = one_member(group);
    std::string evidence = further_evidence(worst);
    std::string others = other_faults(group);
    const Strings tried = worst.detail_list("tried");
    std::string search = tried.empty() ? "" : "  it was sought in " + listed(tried, 3);
    // What finds no room is left out, from the end of this list.
    const size_t taken = 1 + (telling.lead.empty() ? 0 : 1) + remarks.size();
    size_t room = length == Length::brief ? 1 : most_lines - std::min(taken, most_lines - 1);
    for (std::string* line :
         {&helps[0], &member, &helps[1], &consequence, &others, &evidence, &telling.way, &search}) {
      if (room == 0) line->clear();
      if (!line->empty()) --room;
    }
    details = {member, evidence, search, consequence, others, helps[0], helps[1]};
  }
  std::erase(details, "");
  append(details, remarks);
  return telling;
}

std::pair<std::string, std::string> sum_up(std::span<const FindingGroup> groups) {
  Strings members;
  Strings libraries;
  bool is_all_absence = true;
  for (const FindingGroup& group : groups) {
    for (const FindingReport* finding : group.findings) {
      members.emplace_back(base_name(finding->member));
      libraries.push_back(finding->detail("library"));
      is_all_absence = is_all_absence && finding->details.contains("needed_by");
    }
  }
  sort_unique(members);
  sort_unique(libraries);
  const std::string cause = groups.size() == 1 ? groups[0].headline()
                            : is_all_absence
                                ? "needs " + listed(libraries, 4)
                                : fmt::format("{}; and {} more", groups[0].headline(), groups.size() - 1);
  const bool is_optional = groups[0].worst().impact == Impact::optional;
  return {cause,
          fmt::format("{}: {} (-v shows more)",
                      is_optional ? "only optional parts are hurt" : "no import breaks", listed(members, 3))};
}

}  // namespace wheelaudit::report
