#include "wheelaudit/driver/stacks.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::driver {

namespace {

bool can_be_picked(const scan::Input& input) {
  if (!is_distribution(input.kind) || !input.error.empty()) return false;
  if (input.kind == InputKind::sdist) return true;
  const WheelName name = packaging::parse_wheel_name(base_name(input.path));
  return name.fault.empty() && !name.renamed &&
         (!input.is_local_file() || type_of(input.path) == FileType::regular);
}

scan::WheelListing list_sdist(const scan::Input& sdist) {
  scan::WheelListing listing{sdist};
  std::tie(listing.name.project, listing.name.version) = scan::release_named_by(base_name(sdist.path));
  return listing;
}

bool is_sdist(const install::Picks::value_type& pick) {
  return pick.second.wheel->input.kind == InputKind::sdist;
}

}  // namespace

Stacks::Stacks(const Candidates& candidates, const PinnedStacks* pins, const Setup& setup) {
  const Criteria& criteria = setup.criteria_for(InputKind::wheel);
  const scan::Lister lister = setup.lister();
  std::vector<scan::Input> wheels;
  const auto add = [&](const std::vector<scan::Input>& inputs) {
    for (const scan::Input& input : inputs)
      if (can_be_picked(input) && wheels_.try_emplace(input.path).second) wheels.push_back(input);
    return wheels.size();
  };
  const size_t first_pinned = add(candidates.given);
  first_spare_ = add(candidates.pinned);
  append(wheels, candidates.spare);
  listings_.resize(wheels.size());
  // Listing a remote wheel is mostly waiting.
  Pool waiters(threads_that_fit(limits::pages_at_once));
  (std::ranges::all_of(wheels, &scan::Input::is_local_file) ? setup.context.pool : waiters)
      .for_each(wheels.size(), [&](size_t i) {
        listings_[i] = wheels[i].kind == InputKind::sdist ? list_sdist(wheels[i]) : lister(wheels[i]);
      });

  for (size_t i = first_spare_; i < listings_.size(); ++i) spare_.insert(&listings_[i]);
  Listings given;
  std::map<std::string, const scan::WheelListing*> by_path;
  for (size_t i = 0; i < first_spare_; ++i) {
    if (i < first_pinned) given.push_back(&listings_[i]);
    by_path[wheels[i].path] = &listings_[i];
  }
  if (pins != nullptr)
    for (const PinnedStacks::Planned& pinned : pins->planned()) plan(pinned, given, by_path);
  else
    for (const systems::Target* target :
         criteria.targets.empty() ? std::vector<const systems::Target*>{nullptr} : criteria.targets)
      plan(target, given, criteria.platform);
  for (Planned& planned : planned_) {
    for (const auto& [project, pick] : planned.picks) {
      install::Stack::Project& installed = planned.stack.projects[project];
      append(installed.extras, pick.extras);
      sort_unique(installed.extras);
      installed.version = pick.wheel->name.version;
      installed.is_installable = pick.is_installable;
      installed.refused_versions = pick.refused_versions;
      if (pick.wheel->input.kind == InputKind::sdist) planned.sdists.push_back(&pick.wheel->input);
      if (!is_spare(*pick.wheel)) wheels_.at(pick.wheel->input.path).push_back(&planned);
    }
    std::erase_if(planned.picks, is_sdist);
  }
  for (Planned& planned : planned_) planned.stack.has_rivals = titles_on(planned.target).size() > 1;
}

Stacks::Stacks(const Stacks& original, const Replacements& replacements,
               const std::set<std::string>& left_out)
    : spare_(original.spare_), planned_(original.planned_) {
  for (size_t i = 0; i < planned_.size(); ++i) {
    Planned& planned = planned_[i];
    for (const auto& [project, wheels] : replacements) {
      install::Stack::Project* installed = find_in(planned.stack.projects, project);
      if (installed == nullptr) continue;
      *installed = {.version = wheels[i]->name.version,
                    .extras = installed->extras,
                    .overrides_requirements = installed->overrides_requirements};
      planned.picks[project] = {.wheel = wheels[i], .extras = installed->extras};
    }
    std::erase_if(planned.picks, [&](const auto& pick) { return left_out.contains(pick.first); });
    for (const auto& [project, pick] : planned.picks)
      if (!is_spare(*pick.wheel)) wheels_[pick.wheel->input.path].push_back(&planned);
  }
}

// A project that is built from source, or could not be fetched, is there all the same.
void Stacks::plan(const PinnedStacks::Planned& pinned, Listings wanted,
                  const std::map<std::string, const scan::WheelListing*>& by_path) {
  install::Stack stack{.environment = pinned.environment, .unlisted = pinned.selection.unlisted};
  const size_t given = wanted.size();
  for (const auto& [project, choice] : pinned.selection.choices) {
    stack.projects[project] = {.version = choice.pin->version,
                               .extras = choice.extras,
                               .overrides_requirements = choice.list->overrides_requirements};
    if (choice.file != nullptr && by_path.contains(choice.file->input.path))
      wanted.push_back(by_path.at(choice.file->input.path));
  }
  for (const install::MissingWheel& missing : pinned.selection.missing_wheels)
    if (!missing.project.empty() && !missing.is_built())
      stack.projects[missing.project].is_installable = false;
  install::Picks picks =
      install::pick_wheels(wanted, std::span(listings_).subspan(first_spare_), pinned.environment);
  // A pin is meant for this machine, whatever the markers of other wheels say of its project.
  for (const scan::WheelListing* wheel : std::span(wanted).subspan(given))
    picks.emplace(normal_project_name(wheel->name.project),
                  install::Pick{.wheel = wheel, .is_installable = false});
  planned_.push_back({pinned.target, std::move(picks), std::move(stack), true});
}

void Stacks::plan(const systems::Target* target, const Listings& given,
                  const systems::PlatformOptions& options) {
  const auto names = transformed(given, [](const scan::WheelListing* wheel) { return &wheel->name; });
  std::vector<Planned> best;
  std::ptrdiff_t most_installed = 0;
  const auto consider = [&](const std::vector<install::TargetEnvironment>& environments) {
    for (const install::TargetEnvironment& environment : environments) {
      install::Picks picks =
          install::pick_wheels(given, std::span(listings_).subspan(first_spare_), environment);
      const std::ptrdiff_t installed = std::ranges::count_if(
          picks, [](const auto& pick) { return pick.second.is_installable && !is_sdist(pick); });
      if (installed > most_installed) best.clear();
      most_installed = std::max(most_installed, installed);
      if (installed == most_installed) best.push_back({target, std::move(picks), {environment}});
    }
  };
  if (target == nullptr) {
    consider(install::environments_anywhere(options.python, names));
  } else {
    std::vector<PlatformTag> machines = install::machines_of(names);
    std::erase_if(machines, [&](const PlatformTag& tag) { return !target->system().audits(tag); });
    Strings tried;
    for (size_t i = 0; i < std::max<size_t>(machines.size(), 1); ++i) {
      const std::shared_ptr<const analysis::Platform> platform =
          target->platform_for(std::span(machines).subspan(i), options.disk);
      if (contains(tried, platform->summary())) continue;
      tried.push_back(platform->summary());
      consider(install::environments_on(*platform, names));
    }
  }
  std::ranges::move(best, std::back_inserter(planned_));
}

Strings Stacks::titles_on(const systems::Target* target) const {
  Strings titles;
  for (const Planned& planned : planned_)
    if (planned.target == target && !planned.stack.projects.empty())
      add_unique(titles, planned.stack.environment.title());
  return titles;
}

std::span<const Stacks::Planned* const> Stacks::stacks_with(const scan::Input& input) const {
  const auto found = wheels_.find(input.path);
  return found != wheels_.end() ? std::span(found->second) : std::span<const Planned* const>();
}

std::vector<const scan::WheelListing*> Stacks::picked() const {
  std::set<const scan::WheelListing*> distinct;
  for (const Planned& planned : planned_)
    for (const auto& [project, pick] : planned.picks) distinct.insert(pick.wheel);
  return {distinct.begin(), distinct.end()};
}

}  // namespace wheelaudit::driver
