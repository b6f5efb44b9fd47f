#include "wheelaudit/driver/siblings/wheel_graph.hpp"

#include "wheelaudit/packaging/name.hpp"

namespace wheelaudit::driver {

namespace {

using GraphWheel = WheelGraph::Wheel;

bool is_within_clauses(const GraphWheel& wheel, const std::vector<packaging::VersionClause>& clauses) {
  return wheel.version && std::ranges::all_of(clauses, [&](const packaging::VersionClause& clause) {
           return clause.admits(*wheel.version);
         });
}

auto specifiers_for(const GraphWheel& wheel, const WheelGraph::Project& project) {
  const auto [first, end] = wheel.specifiers.equal_range(&project);
  return std::ranges::subrange(first, end) | std::views::values;
}

// Leaves out the releases that are too new or too old for the clauses, without a look at each.
std::span<const GraphWheel* const> within_bounds(std::span<const GraphWheel* const> wheels,
                                                 const std::vector<packaging::VersionClause>& clauses) {
  for (const packaging::VersionClause& clause : clauses) {
    const auto is_too_new = [&](const GraphWheel* each) {
      return each->version && clause.is_below(*each->version);
    };
    const auto is_new_enough = [&](const GraphWheel* each) {
      return each->version && !clause.is_above(*each->version);
    };
    wheels = {std::ranges::partition_point(wheels, is_too_new), wheels.end()};
    wheels = {wheels.begin(), std::ranges::partition_point(wheels, is_new_enough)};
  }
  return wheels;
}

}  // namespace

WheelGraph::WheelGraph(std::span<const scan::WheelListing> listings) {
  std::map<std::pair<std::string_view, const Project*>, size_t> places;
  for (const scan::WheelListing& listing : listings) {
    const Wheel& wheel = wheels_.emplace_back(describe(listing));
    project(wheel.project->name).wheels.push_back(&wheel);
    for (const Requirement& requirement : listing.requirements)
      project(requirement.project).users.emplace(wheel.project->name, wheel.project);
    for (const std::string& library : listing.libraries) {
      std::vector<Holders>& holders = holders_[library];
      const auto [place, is_new] = places.try_emplace({library, wheel.project}, holders.size());
      if (is_new) holders.push_back({wheel.project});
      holders[place->second].wheels.insert(&wheel);
    }
  }
  for (auto& [name, each] : projects_) std::ranges::stable_sort(each.wheels, std::greater{}, &Wheel::version);
}

WheelGraph::Wheel WheelGraph::describe(const scan::WheelListing& listing) {
  const WheelName& name = listing.name;
  Wheel wheel{
      &listing, &project(normal_project_name(name.project)), packaging::ProjectVersion::parse(name.version),
      tag_sets_.try_emplace({name.pythons, name.abis, name.platforms}, tag_sets_.size()).first->second};
  for (const Requirement& requirement : listing.requirements) {
    // A clause that cannot be read holds.
    std::vector<packaging::VersionClause> clauses;
    for (const std::string_view text : split(requirement.specifier, ','))
      if (std::optional<packaging::VersionClause> clause = packaging::VersionClause::parse(text))
        clauses.push_back(std::move(*clause));
    wheel.specifiers.emplace(&project(requirement.project), std::move(clauses));
  }
  return wheel;
}

WheelGraph::View& WheelGraph::view_of(const Wheel& wheel) {
  return views_.try_emplace(wheel.tags, wheel.listing->name).first->second;
}

WheelGraph::Project& WheelGraph::project(const std::string& name) {
  const auto [known, is_new] = projects_.try_emplace(name);
  if (is_new) known->second = {name, projects_.size() - 1};
  return known->second;
}

std::span<const WheelGraph::Holders> WheelGraph::holders_of(const std::string& library) const {
  const auto found = holders_.find(library);
  return found == holders_.end() ? std::span<const Holders>() : found->second;
}

bool WheelGraph::View::admits(const Wheel& wheel) {
  const auto [known, is_new] = admitted_tags_.try_emplace(wheel.tags);
  if (is_new) known->second = packaging::can_share_environment(name_, wheel.listing->name);
  return known->second;
}

const WheelGraph::Wheel* WheelGraph::View::newest_that_accepts(const Project& user, const Wheel& wheel) {
  if (!wheel.project->users.contains(user.name)) return nullptr;
  const auto found = std::ranges::find_if(user.wheels, [&](const Wheel* each) {
    return admits(*each) &&
           std::ranges::any_of(specifiers_for(*each, *wheel.project),
                               [&](const auto& clauses) { return is_within_clauses(wheel, clauses); });
  });
  return found == user.wheels.end() ? nullptr : *found;
}

WheelGraph::Wheels WheelGraph::View::dependents_of(const Wheel& wheel) {
  Wheels dependents;
  for (const auto& [name, user] : wheel.project->users)
    if (const Wheel* dependent = newest_that_accepts(*user, wheel)) dependents.push_back(dependent);
  return dependents;
}

std::vector<WheelGraph::Pick> WheelGraph::View::picks_for(const Wheel& wheel) {
  std::map<std::string_view, const Project*> required;
  for (const auto& [project, clauses] : wheel.specifiers) required[project->name] = project;
  const auto first_of = [&](std::span<const Wheel* const> wheels, const auto& suits) -> const Wheel* {
    const auto found =
        std::ranges::find_if(wheels, [&](const Wheel* each) { return admits(*each) && suits(*each); });
    return found == wheels.end() ? nullptr : *found;
  };
  std::vector<Pick> picks;
  for (const Requirement& requirement : wheel.listing->requirements) {
    if (!required.contains(requirement.project) || !packaging::may_apply(requirement, markers_)) continue;
    const Project& project = *required.extract(requirement.project).mapped();
    Pick& pick =
        picks.emplace_back(&project, nullptr, first_of(project.wheels, [](const Wheel&) { return true; }));
    for (const std::vector<packaging::VersionClause>& clauses : specifiers_for(wheel, project)) {
      const Wheel* best = first_of(within_bounds(project.wheels, clauses),
                                   [&](const Wheel& each) { return is_within_clauses(each, clauses); });
      if (best != nullptr && (pick.wheel == nullptr || best->version > pick.wheel->version))
        pick.wheel = best;
    }
  }
  return picks;
}

const WheelGraph::Wheels& WheelGraph::View::known_dependents_of(const Wheel& wheel) {
  const auto [known, is_new] = dependents_.try_emplace(&wheel);
  return is_new ? known->second = dependents_of(wheel) : known->second;
}

const std::vector<WheelGraph::Pick>& WheelGraph::View::known_picks_for(const Wheel& wheel) {
  const auto [known, is_new] = picks_.try_emplace(&wheel);
  return is_new ? known->second = picks_for(wheel) : known->second;
}

}  // namespace wheelaudit::driver
