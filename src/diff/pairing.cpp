#include <tuple>

#include "wheelaudit/diff/audience.hpp"
#include "wheelaudit/diff/diff.hpp"
#include "wheelaudit/wheel/project_version.hpp"

namespace wheelaudit {

namespace {

std::vector<const Result*> newest_versions(const std::vector<Result>& wheels) {
  std::map<std::string, std::optional<ProjectVersion>> newest;
  for (const Result& wheel : wheels) {
    auto& version = newest[normal_project_name(wheel.name)];
    version = std::max(version, ProjectVersion::parse(wheel.version));
  }
  std::vector<const Result*> kept;
  for (const Result& wheel : wheels)
    if (ProjectVersion::parse(wheel.version) == newest[normal_project_name(wheel.name)])
      kept.push_back(&wheel);
  return kept;
}

// Higher is better, and 0 means that the new wheel is not the old one's successor.
int fit_as_successor(const Audience& was, const Audience& now) {
  const bool same_system = std::ranges::any_of(
      was.systems, [&](const auto& system) { return now.systems.contains(system.first); });
  if (!same_system && !now.systems.contains("any")) return 0;
  int best = 0;
  for (const PythonTag& old_tag : was.pythons) {
    for (const PythonTag& new_tag : now.pythons) {
      const bool raised_floor = old_tag.is_stable_abi() && new_tag.abi == old_tag.abi;
      best = std::max(best, covers(new_tag, old_tag) ? (covers(old_tag, new_tag) ? 3 : 2)
                            : raised_floor           ? 1
                                                     : 0);
    }
  }
  return best == 0 ? 0 : best * 2 + (same_system ? 1 : 0);
}

// A release may hold two builds for one system. The older floor decides who is served.
Version lowest_floor(const Audience& audience) {
  return audience.systems.empty() ? Version() : audience.systems.begin()->second.floor();
}

}  // namespace

std::vector<Comparison> compare_releases(const std::vector<Result>& old_wheels,
                                         const std::vector<Result>& new_wheels) {
  std::multimap<std::string, std::pair<const Result*, Audience>> candidates;
  const std::vector<const Result*> newer = newest_versions(new_wheels);
  for (const Result* wheel : newer)
    candidates.emplace(normal_project_name(wheel->name), std::pair(wheel, Audience(*wheel)));

  std::vector<Comparison> comparisons;
  std::unordered_set<const Result*> paired;
  for (const Result* old_wheel : newest_versions(old_wheels)) {
    const Audience was(*old_wheel);
    const Result* successor = nullptr;
    std::tuple best(0, false, false);
    for (auto [candidate, last] = candidates.equal_range(normal_project_name(old_wheel->name));
         candidate != last; ++candidate) {
      const auto& [wheel, now] = candidate->second;
      const std::tuple fit(fit_as_successor(was, now), lowest_floor(now) == lowest_floor(was),
                           lowest_floor(now) < lowest_floor(was));
      if (std::get<0>(fit) == 0 || fit <= best) continue;
      best = fit;
      successor = wheel;
    }
    paired.insert(successor);
    const std::string tags = join(old_wheel->tags, " ");
    comparisons.push_back(
        successor != nullptr
            ? compare_wheels(*old_wheel, *successor)
            : Comparison{old_wheel->path,
                         "",
                         {{true, "platform", "dropped: there is no new wheel for " + tags, tags}}});
  }
  for (const Result* wheel : newer)
    if (!paired.contains(wheel))
      comparisons.push_back(
          {"",
           wheel->path,
           {{false, "platform", "added a wheel for " + join(wheel->tags, " "), "", join(wheel->tags, " ")}}});
  return comparisons;
}

}  // namespace wheelaudit
