// How the formats tell what a group of findings breaks. Nothing here is escaped.
#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::report {

namespace {

// "breaks import demo", and the other modules and commands. Empty if it is not known to break any.
std::pair<std::string, Strings> first_and_rest(const FindingGroup& group) {
  const FindingReport& worst = group.worst();
  // Most warnings are no sign that anything will fail to load.
  const bool may_fail = worst.severity == Severity::error || worst.flags.unknown ||
                        worst.details.contains("loader_says") || worst.details.contains("module") ||
                        worst.details.contains("level") || worst.details.contains("numpy");
  if (worst.breaks.empty() || !may_fail) return {};
  // The chain starts at "import NAME", or at a command.
  const auto starts_chain = [&](const std::string& name) {
    return !worst.chain.empty() && (worst.chain[0] == "import " + name || worst.chain[0] == name);
  };
  Strings names = group.broken();
  std::ranges::stable_partition(names, starts_chain);
  const std::string_view what = worst.impact == Impact::program ? ""
                                : worst.impact == Impact::use   ? "the use of "
                                                                : "import ";
  return {fmt::format("{} {}{}", worst.severity == Severity::error ? "breaks" : "may break", what, names[0]),
          {names.begin() + 1, names.end()}};
}

}  // namespace

Strings breakage_lines(const FindingGroup& group, bool whole) {
  const FindingReport& worst = group.worst();
  if (worst.impact == Impact::optional && worst.severity == Severity::error)
    return {"hurts only an optional part"};
  const auto [first, rest] = first_and_rest(group);
  if (first.empty()) return {};
  Strings lines{rest.empty() ? first : first + ", and also " + listed(rest, whole ? rest.size() : 3)};
  if (worst.chain.size() > 1) lines.push_back("  " + join(worst.chain, " -> "));
  return lines;
}

std::string breakage_in_short(const FindingGroup& group) {
  const auto [first, rest] = first_and_rest(group);
  return rest.empty() ? first
                      : fmt::format("{} and {}", first,
                                    rest.size() == 1 ? rest[0] : fmt::format("{} more", rest.size()));
}

std::pair<std::string, std::string> sum_up_optional(std::span<const FindingGroup> groups) {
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
  return {cause, fmt::format("only optional parts are hurt: {} (-v shows more)", listed(members, 3))};
}

}  // namespace wheelaudit::report
