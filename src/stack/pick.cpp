#include "wheelaudit/stack/pick.hpp"

#include <set>

#include "wheelaudit/platform/installable.hpp"
#include "wheelaudit/wheel/name.hpp"
#include "wheelaudit/wheel/project_version.hpp"
#include "wheelaudit/wheel/requires_python.hpp"

namespace wheelaudit {

namespace {

struct Offer {
  bool is_better_than(const Offer& other) const {
    return std::tuple(other.version, rank, build_order(other.wheel->name)) <
           std::tuple(version, other.rank, build_order(wheel->name));
  }

  // Of two that cannot be installed, whose ranks are distances.
  bool is_nearer_than(const Offer& other) const {
    return rank != other.rank ? rank < other.rank : is_better_than(other);
  }

  const WheelListing* wheel;
  std::optional<ProjectVersion> version;
  TagRank rank;
};

struct Project {
  std::vector<Offer> offers;  // that can be installed, best first
  std::optional<Offer> stand_in;
  Strings refused_versions;
  bool is_wanted = false;
};

// What the picks ask of one project.
struct Demand {
  bool operator==(const Demand&) const = default;

  std::set<std::string> specifiers;
  std::set<std::string> extras;
};
using Demands = std::map<std::string, Demand>;

const WheelListing* best_offer(const std::vector<Offer>& offers, const Demand& demand) {
  std::vector<VersionClause> clauses;
  for (const std::string& specifier : demand.specifiers) append(clauses, clauses_of(specifier));
  const bool takes_prereleases = std::ranges::any_of(clauses, &VersionClause::asks_for_prerelease);
  return std::ranges::min_element(
             offers, {},
             [&](const Offer& offer) {
               const auto admits = [&](const VersionClause& clause) {
                 return clause.admits(offer.wheel->name.version);
               };
               return std::pair(!std::ranges::all_of(clauses, admits),
                                !takes_prereleases && offer.version && offer.version->is_prerelease());
             })
      ->wheel;
}

class Picker {
 public:
  explicit Picker(const Destination& destination) : destination_(destination) {}

  void add(const WheelListing& wheel, bool is_wanted) {
    Project& project = projects_[normal_project_name(wheel.name.project)];
    if (project.is_wanted && !is_wanted) return;
    project.is_wanted = is_wanted;
    const Version& python = destination_.python.exact_version();
    const std::optional<TagRank> rank =
        rank_tags(wheel.name, destination_.python, destination_.platform_tags);
    if (rank && (python.empty() || admits_python(wheel.requires_python, python))) {
      const Offer offer{&wheel, ProjectVersion::parse(wheel.name.version), *rank};
      const auto worse = std::ranges::partition_point(
          project.offers, [&](const Offer& each) { return !offer.is_better_than(each); });
      project.offers.insert(worse, offer);
    } else {
      const Offer offer{&wheel, ProjectVersion::parse(wheel.name.version), {distance_of(wheel.name)}};
      if (is_wanted && (!project.stand_in || offer.is_nearer_than(*project.stand_in)))
        project.stand_in = offer;
      project.refused_versions.push_back(wheel.name.version);
    }
    for (const Requirement& requirement : wheel.requirements)
      if (!requirement.is_extra && applies(requirement, destination_.markers, {}) == Answer::no)
        for_other_machines_.insert(requirement.project);
  }

  // Each round picks under the demands of the round before.
  Picks pick() const {
    Demands demands;
    Picks picks;
    // A change may pass along a chain of projects, one a round.
    const size_t rounds = std::max(
        limits::picking_rounds, 2 * std::min(projects_.size(), limits::picks / (projects_.size() + 1) / 2));
    for (size_t round = 0; round < rounds; ++round) {
      Demands found;
      picks = pick_under(demands, found);
      if (found == demands) break;
      demands = std::move(found);
    }
    for (const auto& [name, project] : projects_)
      if (project.stand_in && (demands.contains(name) || !for_other_machines_.contains(name)))
        picks.emplace(name, Pick{.wheel = project.stand_in->wheel, .is_installable = false});
    for (auto& [name, pick] : picks) pick.refused_versions = projects_.at(name).refused_versions;
    return picks;
  }

 private:
  // The file that comes nearest to installing tells best why none does.
  size_t distance_of(const WheelName& wheel) const {
    const auto machine = destination_.markers.find("platform_machine");
    const bool suits_cpu = machine != destination_.markers.end() &&
                           std::ranges::any_of(wheel.platform_tags(), [&](const PlatformTag& tag) {
                             return tag.is_linux() && tag.architecture == machine->second;
                           });
    return (suits_cpu ? 0U : 2U) + (rank_tags(wheel, destination_.python, wheel.platforms) ? 0U : 1U);
  }

  Picks pick_under(const Demands& demands, Demands& found) const {
    Picks picks;
    Strings due;
    for (const auto& [name, project] : projects_)
      if (project.is_wanted) due.push_back(name);
    while (!due.empty()) {
      const std::string name = std::move(due.back());
      due.pop_back();
      const auto project = projects_.find(name);
      if (project == projects_.end() || project->second.offers.empty() || picks.contains(name)) continue;
      const Demand demand = demands.contains(name) ? demands.at(name) : Demand();
      const Pick& pick = picks[name] = {best_offer(project->second.offers, demand),
                                        {demand.extras.begin(), demand.extras.end()}};
      for (const Requirement& requirement : pick.wheel->requirements) {
        if (applies(requirement, destination_.markers, pick.extras) == Answer::no) continue;
        found[requirement.project].specifiers.insert(requirement.specifier);
        found[requirement.project].extras.insert(requirement.extras.begin(), requirement.extras.end());
        due.push_back(requirement.project);
      }
    }
    return picks;
  }

  const Destination& destination_;
  std::map<std::string, Project> projects_;
  std::set<std::string> for_other_machines_;
};

}  // namespace

Picks pick_wheels(std::span<const WheelListing* const> wanted, std::span<const WheelListing> spare,
                  const Destination& destination) {
  Picker picker(destination);
  for (const WheelListing* wheel : wanted) picker.add(*wheel, true);
  for (const WheelListing& wheel : spare) picker.add(wheel, false);
  return picker.pick();
}

}  // namespace wheelaudit
