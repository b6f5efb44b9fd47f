#include "wheelaudit/report/breakage.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"

namespace wheelaudit {

Strings breakage_lines(const FindingGroup& group, bool whole) {
  const Finding& worst = group.worst();
  if (worst.impact == Impact::optional && worst.severity == Severity::error)
    return {"hurts only an optional part"};
  Strings names = group.broken();
  // Most warnings are no sign that anything will fail to load.
  const bool may_fail = worst.severity == Severity::error || worst.details.contains("loader_says") ||
                        worst.details.contains("module") || worst.details.contains("level") ||
                        worst.details.contains("numpy");
  if (worst.breaks.empty() || !may_fail) return {};
  // The chain starts at "import NAME", or at a command.
  const auto starts_chain = [&](const std::string& name) {
    return !worst.chain.empty() && (worst.chain[0] == "import " + name || worst.chain[0] == name);
  };
  std::ranges::stable_partition(names, starts_chain);
  const std::string_view what = worst.impact == Impact::program ? ""
                                : worst.impact == Impact::use   ? "the use of "
                                                                : "import ";
  Strings lines{
      fmt::format("{} {}{}", worst.severity == Severity::error ? "breaks" : "may break", what, names[0])};
  // The rest may be modules or commands.
  names.erase(names.begin());
  if (!names.empty()) lines[0] += ", and also " + listed(names, whole ? names.size() : 3);
  if (worst.chain.size() > 1) lines.push_back("  " + join(worst.chain, " -> "));
  return lines;
}

std::pair<std::string, std::string> sum_up_optional(const std::vector<const FindingGroup*>& groups) {
  Strings members;
  Strings libraries;
  bool is_all_absence = true;
  for (const FindingGroup* group : groups) {
    for (const Finding* finding : group->findings) {
      members.emplace_back(base_name(finding->member));
      libraries.push_back(finding->detail("library"));
      is_all_absence = is_all_absence && finding->details.contains("needed_by");
    }
  }
  sort_unique(members);
  sort_unique(libraries);
  const std::string cause = groups.size() == 1 ? groups[0]->headline()
                            : is_all_absence
                                ? "needs " + listed(libraries, 4)
                                : fmt::format("{}; and {} more", groups[0]->headline(), groups.size() - 1);
  return {cause, fmt::format("only optional parts are hurt: {} (-v shows more)", listed(members, 3))};
}

}  // namespace wheelaudit
