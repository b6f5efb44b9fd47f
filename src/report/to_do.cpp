#include "wheelaudit/report/to_do.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::report {

namespace {

std::string user_of(const Result& result, const FindingReport& finding) {
  if (!finding.distribution.empty()) return finding.distribution;
  return result.name.empty() ? std::string(base_name(finding.member)) : result.name;
}

Strings projects_of(const std::map<std::string, Strings>& by_target, const TargetReport& target) {
  Strings projects = by_target.contains(target.name) ? by_target.at(target.name) : Strings();
  sort_unique(projects);
  return projects;
}

std::string gain_of(const Chore& chore, bool whole) {
  const std::string names = listed(chore.mends, whole ? chore.mends.size() : 4);
  if (chore.is_optional) return "only for optional parts of " + names;
  return fmt::format("{} {}{}", chore.is_unknown ? "may be absent, and would mend" : "would mend", names,
                     !chore.supplier.empty() ? "; from " + chore.supplier
                     : chore.package.empty() ? "; no package is known"
                                             : "");
}

}  // namespace

void ToDo::add(const Result& result) {
  // No library mends a wheel where it does not install.
  Strings refusing;
  for (const FindingReport& finding : result.findings)
    if (finding.rule == "not-installable") append(refusing, finding.targets);
  for (const TargetReport& target : targets_)
    if (!target.stacks.empty() && contains(refusing, target.name))
      unavailable_[target.name].push_back(*projects_[target.name].insert(user_of(result, {})).first);

  for (const FindingReport& finding : result.findings) {
    if (finding.rule == "requirement-unmet" && finding.severity != Severity::note && !finding.flags.unknown)
      for (const std::string& target : finding.targets)
        if (!contains(refusing, target))
          unmet_[target].push_back(*projects_[target].insert(finding.detail("project")).first);
    const bool is_needed =
        finding.flags.unknown || (finding.impact && is_breakage(*finding.impact) && !finding.flags.inferred);
    const bool is_told =
        finding.severity != Severity::note || is_needed || finding.impact == Impact::optional;
    if (!finding.details.contains("system_library") || !is_told) continue;
    for (const std::string& target : finding.targets) {
      if (contains(refusing, target)) continue;
      const std::string library = finding.detail("library");
      Chore& chore = chores_[target]
                         .try_emplace(library, library, finding.detail("package"), finding.detail("supplier"))
                         .first->second;
      if (is_needed) projects_[target].insert(user_of(result, finding));
      if (is_needed && std::exchange(chore.is_optional, false)) chore.mends.clear();
      if (is_needed == chore.is_optional) continue;
      chore.is_unknown = chore.is_unknown && finding.flags.unknown;
      append(chore.mends,
             is_needed && !finding.breaks.empty() ? finding.breaks : Strings{user_of(result, finding)});
    }
  }
}

std::vector<ToDoList> ToDo::lists() const {
  std::vector<ToDoList> lists;
  for (const TargetReport& target : targets_) {
    const auto found = chores_.find(target.name);
    if (found == chores_.end() && !unavailable_.contains(target.name) && !unmet_.contains(target.name))
      continue;
    ToDoList& list = lists.emplace_back(target.name);
    list.unavailable = projects_of(unavailable_, target);
    list.projects = value_or(projects_, target.name, {});
    list.unmet = projects_of(unmet_, target);
    for (const std::string& project : list.unavailable) std::erase(list.unmet, normal_project_name(project));
    if (found == chores_.end()) continue;
    Strings packages;
    for (const auto& [library, chore] : found->second) {
      list.chores.emplace_back(chore).mends = outermost_modules(chore.mends);
      if (!chore.is_optional && !chore.package.empty()) packages.push_back(shell_word(chore.package));
    }
    std::ranges::stable_sort(list.chores, {}, [](const Chore& chore) {
      return std::tuple(chore.is_optional, chore.is_unknown, -std::ssize(chore.mends));
    });
    sort_unique(packages);
    if (!packages.empty() && !target.install_command.empty())
      list.command = target.install_command + " " + join(packages, " ");
  }
  return lists;
}

std::vector<ToDoRow> rows_of(const ToDoList& list, bool whole) {
  // What one supplier brings takes one row.
  const auto is_folded = [&](const Chore& chore) { return !whole && !chore.supplier.empty(); };
  std::vector<std::pair<Chore, Strings>> alike;
  std::map<std::string, size_t> places;
  for (const Chore& chore : list.chores) {
    if (chore.is_optional && !whole) continue;
    const std::string key =
        is_folded(chore) ? fmt::format("{} {}", chore.supplier, chore.is_unknown) : gain_of(chore, true);
    const auto [place, is_new] = places.emplace(key, alike.size());
    if (is_new) alike.emplace_back(chore, Strings());
    append(alike[place->second].first.mends, chore.mends);
    alike[place->second].second.push_back(chore.library);
  }
  std::vector<ToDoRow> rows;
  const auto add_projects = [&](const Strings& projects, const char* advice) {
    if (!projects.empty()) rows.push_back({listed(projects, whole ? projects.size() : 12), advice});
  };
  add_projects(list.unavailable, "no file installs there; find a release that has one");
  add_projects(list.unmet, "add a release that meets what the others require");
  for (auto& [chore, libraries] : alike) {
    chore.mends = outermost_modules(chore.mends);
    sort_unique(libraries);
    // Builds for each MPI need libmpi.so.12 and libmpi.so.40, and one is enough.
    const bool are_alternatives =
        !chore.supplier.empty() && library_stem(libraries.front()) == library_stem(libraries.back());
    rows.push_back({listed(libraries,
                           whole              ? libraries.size()
                           : is_folded(chore) ? 3
                                              : 8,
                           are_alternatives ? "or" : "and"),
                    gain_of(chore, whole)});
  }
  return rows;
}

}  // namespace wheelaudit::report
