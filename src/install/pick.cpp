#include "wheelaudit/install/pick.hpp"

#include "wheelaudit/analysis/platform/installable.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::install {

namespace {

struct Offer {
  bool is_better_than(const Offer& other) const {
    return std::tuple(other.version, rank, packaging::build_order(other.wheel->name)) <
           std::tuple(version, other.rank, packaging::build_order(wheel->name));
  }

  // Of two that cannot be installed, whose ranks are distances.
  bool is_nearer_than(const Offer& other) const {
    return rank != other.rank ? rank < other.rank : is_better_than(other);
  }

  const scan::WheelListing* wheel;
  std::optional<packaging::ProjectVersion> version;
  analysis::TagRank rank;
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

// The picks under the demands that they make themselves, as far as those have come to rest.
struct Outcome {
  Picks picks;
  Demands demands;
};

// By project and version.
using GivenUp = std::set<std::pair<std::string, std::string>>;

// Null if all are given up.
const scan::WheelListing* best_offer(const std::string& project, const std::vector<Offer>& offers,
                                     const Demand& demand, const GivenUp& given_up) {
  std::vector<packaging::VersionClause> clauses;
  for (const std::string& specifier : demand.specifiers) append(clauses, packaging::clauses_of(specifier));
  const bool takes_prereleases = std::ranges::any_of(clauses, &packaging::VersionClause::asks_for_prerelease);
  const auto drawbacks = [&](const Offer& offer) {
    const std::string& version = offer.wheel->name.version;
    const auto admits = [&](const packaging::VersionClause& clause) { return clause.admits(version); };
    return std::tuple(given_up.contains({project, version}), !std::ranges::all_of(clauses, admits),
                      !takes_prereleases && offer.version && offer.version->is_prerelease());
  };
  const Offer& best = *std::ranges::min_element(offers, {}, drawbacks);
  return std::get<0>(drawbacks(best)) ? nullptr : best.wheel;
}

class Picker {
 public:
  explicit Picker(const TargetEnvironment& environment) : environment_(environment) {}

  void add(const scan::WheelListing& wheel, bool is_wanted) {
    Project& project = projects_[normal_project_name(wheel.name.project)];
    if (project.is_wanted && !is_wanted) return;
    project.is_wanted = is_wanted;
    const std::optional<analysis::TagRank> rank =
        wheel.input.kind == InputKind::sdist
            ? analysis::rank_of_sdist
            : analysis::rank_tags(wheel.name, environment_.python, environment_.platform_tags);
    if (rank && environment_.admits(wheel.requires_python)) {
      const Offer offer{&wheel, packaging::ProjectVersion::parse(wheel.name.version), *rank};
      const auto worse = std::ranges::partition_point(
          project.offers, [&](const Offer& each) { return !offer.is_better_than(each); });
      project.offers.insert(worse, offer);
    } else {
      const Offer offer{
          &wheel, packaging::ProjectVersion::parse(wheel.name.version), {distance_of(wheel.name)}};
      if (is_wanted && (!project.stand_in || offer.is_nearer_than(*project.stand_in)))
        project.stand_in = offer;
      project.refused_versions.push_back(wheel.name.version);
    }
    for (const Requirement& requirement : wheel.requirements)
      if (!requirement.is_extra && packaging::applies(requirement, environment_.markers, {}) == Answer::no)
        for_other_machines_.insert(requirement.project);
  }

  Picks pick() {
    GivenUp given_up;
    Outcome newest = settle(given_up);
    picks_left_ = limits::picks;
    auto [picks, demands] = go_back(newest, given_up).value_or(newest);
    for (const auto& [name, project] : projects_)
      if (project.stand_in && (demands.contains(name) || !for_other_machines_.contains(name)))
        picks.emplace(name, Pick{.wheel = project.stand_in->wheel, .is_installable = false});
    for (auto& [name, pick] : picks) pick.refused_versions = projects_.at(name).refused_versions;
    return std::move(picks);
  }

 private:
  // Each round picks under the demands of the round before.
  Outcome settle(const GivenUp& given_up) {
    Outcome outcome;
    // A change may pass along a chain of projects, one a round.
    const size_t rounds = std::max(
        limits::picking_rounds, 2 * std::min(projects_.size(), limits::picks / (projects_.size() + 1) / 2));
    for (size_t round = 0; round < rounds; ++round) {
      Demands found;
      outcome.picks = pick_under(outcome.demands, given_up, found);
      picks_left_ -= std::min(picks_left_, projects_.size());
      if (found == outcome.demands) break;
      outcome.demands = std::move(found);
    }
    return outcome;
  }

  // The picks that ask for versions of the first project whose own pick is excluded. One of them has to go.
  Strings parties_to_conflict(const Picks& picks) const {
    std::map<std::string, Strings> requirers;
    std::set<std::string> contested;
    for (const auto& [name, pick] : picks) {
      for (const Requirement& requirement : pick.wheel->requirements) {
        const auto other = picks.find(requirement.project);
        if (other == picks.end() || requirement.specifier.empty() ||
            packaging::applies(requirement, environment_.markers, pick.extras) != Answer::yes)
          continue;
        requirers[other->first].push_back(name);
        if (!packaging::meets(other->second.wheel->name.version, requirement.specifier))
          contested.insert(other->first);
      }
    }
    return contested.empty() ? Strings() : requirers[*contested.begin()];
  }

  // Empty if no older releases agree, or none were found within the limit.
  std::optional<Outcome> go_back(const Outcome& outcome, GivenUp& given_up) {
    const Strings parties = parties_to_conflict(outcome.picks);
    if (parties.empty()) return outcome;
    for (const std::string& name : parties) {
      if (picks_left_ == 0 || given_up.size() == limits::releases_given_up) break;
      const auto release = given_up.emplace(name, outcome.picks.at(name).wheel->name.version).first;
      if (best_offer(name, projects_.at(name).offers, {}, given_up) != nullptr &&
          tried_.insert(given_up).second)
        if (std::optional<Outcome> mended = go_back(settle(given_up), given_up)) return mended;
      given_up.erase(release);
    }
    return std::nullopt;
  }

  // The file that comes nearest to installing tells best why none does.
  size_t distance_of(const WheelName& wheel) const {
    const auto machine = environment_.markers.find("platform_machine");
    const bool suits_cpu = machine != environment_.markers.end() &&
                           std::ranges::any_of(wheel.platform_tags(), [&](const PlatformTag& tag) {
                             return tag.is_linux() && tag.architecture == machine->second;
                           });
    return (suits_cpu ? 0U : 2U) +
           (analysis::rank_tags(wheel, environment_.python, wheel.platforms) ? 0U : 1U);
  }

  Picks pick_under(const Demands& demands, const GivenUp& given_up, Demands& found) const {
    Picks picks;
    Strings due;
    for (const auto& [name, project] : projects_)
      if (project.is_wanted) due.push_back(name);
    while (!due.empty()) {
      const std::string name = std::move(due.back());
      due.pop_back();
      const auto project = projects_.find(name);
      if (project == projects_.end() || project->second.offers.empty() || picks.contains(name)) continue;
      const Demand demand = value_or(demands, name, {});
      const Pick& pick = picks[name] = {best_offer(name, project->second.offers, demand, given_up),
                                        {demand.extras.begin(), demand.extras.end()}};
      for (const Requirement& requirement : pick.wheel->requirements) {
        if (packaging::applies(requirement, environment_.markers, pick.extras) == Answer::no) continue;
        found[requirement.project].specifiers.insert(requirement.specifier);
        found[requirement.project].extras.insert(requirement.extras.begin(), requirement.extras.end());
        due.push_back(requirement.project);
      }
    }
    return picks;
  }

  const TargetEnvironment& environment_;
  std::map<std::string, Project> projects_;
  std::set<std::string> for_other_machines_;
  std::set<GivenUp> tried_;
  size_t picks_left_ = 0;  // for going back
};

}  // namespace

Picks pick_wheels(std::span<const scan::WheelListing* const> wanted,
                  std::span<const scan::WheelListing> spare, const TargetEnvironment& environment) {
  Picker picker(environment);
  for (const scan::WheelListing* wheel : wanted) picker.add(*wheel, true);
  for (const scan::WheelListing& wheel : spare) picker.add(wheel, false);
  return picker.pick();
}

}  // namespace wheelaudit::install
