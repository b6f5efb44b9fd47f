#include "wheelaudit/audit/scanned_stacks.hpp"

#include "wheelaudit/audit/loaded_tree.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/reach/entry_points.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

namespace {

// One wheel, loaded. Each part points into those before it.
struct LoadedWheel {
  Siblings siblings;
  std::unique_ptr<const Surroundings> surroundings;
  std::shared_ptr<const Needs> needs;
  std::shared_ptr<const Platform> platform;
  LoadedTree loaded;
};

}  // namespace

ScannedStacks::ScannedStacks(const Stacks& stacks, const Setup& setup) : setup_(setup) {
  scan_picked(stacks);
  for (const Stacks::Planned& planned : stacks.planned()) {
    Scanned& scanned = scanned_.emplace(&planned, gather(planned)).first->second;
    for (const System* system : all_systems())
      if (planned.target == nullptr || &planned.target->system() == system)
        find_residents(planned, *system, scanned);
  }
}

std::shared_ptr<const Tree> ScannedStacks::tree_of(const Input& wheel) const {
  const auto found = trees_.find(wheel.path);
  return found == trees_.end() ? nullptr : found->second;
}

void ScannedStacks::scan_picked(const Stacks& stacks) {
  const std::vector<const WheelListing*> wheels = stacks.picked();
  std::mutex mutex;
  raise_open_file_limit();
  const auto is_local = [](const WheelListing* wheel) { return wheel->input.is_local_file(); };
  if (const auto count = std::ranges::count_if(wheels, is_local); std::cmp_greater(count, spare_open_files()))
    throw Failure(fmt::format("a stack keeps its wheels open, and `ulimit -Hn` leaves room for {} of its {}",
                              spare_open_files(), count));
  setup_.context.pool.for_each(
      wheels.size(),
      [&](size_t i) {
        const Input& input = wheels[i]->input;
        const bool is_spare = stacks.is_spare(*wheels[i]);
        try {
          const std::shared_ptr<const Tree> tree = scan_wheel(input, setup_.context);
          if (is_spare) require_readable(*tree, input.path);
          const std::shared_ptr<const Tree> sibling = tree->binaries.empty() ? tree : as_sibling(*tree);
          const std::scoped_lock lock(mutex);
          trees_[input.path] = tree;
          sibling_trees_[input.path] = sibling;
        } catch (const std::exception&) {
          if (is_spare) throw;  // an input's own audit meets the fault again, and reports it
        }
      },
      Pool::Level::outer);
}

ScannedStacks::Scanned ScannedStacks::gather(const Stacks::Planned& planned) const {
  Scanned scanned{{.destination = planned.stack.destination,
                   .projects = planned.stack.projects,
                   .unlisted = planned.stack.unlisted}};
  std::vector<WheelListing> members;
  for (const auto& [project, pick] : planned.picks) {
    const std::shared_ptr<const Tree> tree = tree_of(pick.wheel->input);
    if (!pick.is_installable || !tree) continue;
    scanned.stack.modules.add(*tree);
    members.push_back(*pick.wheel);
  }
  scanned.siblings = std::make_unique<SiblingIndex>(std::move(members), sibling_trees_, setup_.context);
  return scanned;
}

void ScannedStacks::find_residents(const Stacks::Planned& planned, const System& system,
                                   Scanned& scanned) const {
  const Strings& exclude = setup_.options.settings.exclude;
  std::vector<const Tree*> trees;
  for (const auto& [project, pick] : planned.picks)
    if (const auto tree = trees_.find(pick.wheel->input.path);
        pick.is_installable && tree != trees_.end() && !tree->second->binaries.empty())
      trees.push_back(tree->second.get());
  if (trees.size() < 2) return;

  std::vector<LoadedWheel> wheels(trees.size());
  setup_.context.pool.for_each(
      trees.size(),
      [&](size_t i) {
        const Tree& tree = *trees[i];
        LoadedWheel& wheel = wheels[i];
        wheel.siblings = scanned.siblings->siblings_of(tree);
        wheel.surroundings = wheel.siblings.around(tree, setup_.disk);
        try {
          wheel.needs = system.find_needs(*wheel.surroundings, exclude);
          if (!wheel.needs->platform) return;
          wheel.platform = planned.target != nullptr
                               ? planned.target->platform_for(wheel.needs->tags, setup_.disk)
                               : std::shared_ptr<const Platform>(wheel.needs, wheel.needs->platform.get());
          wheel.loaded = load_tree(system, *wheel.surroundings, *wheel.platform,
                                   find_entry_points(tree, *wheel.platform), *wheel.needs, exclude);
        } catch (const LimitExceeded&) {
          return;  // its own audit meets the limit again, and reports it
        }
      },
      Pool::Level::outer);

  std::vector<Tenant> tenants;
  for (const LoadedWheel& wheel : wheels) {
    if (const auto& reach = wheel.loaded.reach) tenants.push_back({reach->graph(), *reach});
    scanned.platforms.push_back(wheel.platform);
  }
  // A stack is for one system, and the others find nothing.
  if (Residents found = system.find_residents(tenants); !found.all.empty())
    scanned.stack.residents = std::move(found);
}

}  // namespace wheelaudit
