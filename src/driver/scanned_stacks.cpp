#include "wheelaudit/driver/scanned_stacks.hpp"

#include "driver/loaded_tree.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

// One wheel, loaded. Each part points into those before it.
struct LoadedWheel {
  Siblings siblings;
  std::unique_ptr<const analysis::Installation> installation;
  std::shared_ptr<const rules::Needs> needs;
  std::shared_ptr<const analysis::Platform> platform;
  LoadedTree loaded;
};

}  // namespace

ScannedStacks::ScannedStacks(const Stacks& stacks, const Setup& setup) : setup_(setup) {
  scan_picked(stacks);
  for (const Stacks::Planned& planned : stacks.planned()) {
    Scanned& scanned = scanned_.emplace(&planned, gather(planned)).first->second;
    for (const systems::System* system : systems::all_systems())
      if (planned.target == nullptr || &planned.target->system() == system)
        find_process_libraries(planned, *system, scanned);
  }
}

std::shared_ptr<const Tree> ScannedStacks::tree_of(const scan::Input& wheel) const {
  return value_or(trees_, wheel.path, nullptr);
}

void ScannedStacks::scan_picked(const Stacks& stacks) {
  const std::vector<const scan::WheelListing*> wheels = stacks.picked();
  std::mutex mutex;
  raise_open_file_limit();
  const auto is_local = [](const scan::WheelListing* wheel) { return wheel->input.is_local_file(); };
  if (const auto count = std::ranges::count_if(wheels, is_local); std::cmp_greater(count, spare_open_files()))
    throw Failure(fmt::format("a stack keeps its wheels open, and `ulimit -Hn` leaves room for {} of its {}",
                              spare_open_files(), count));
  setup_.context.pool.for_each(
      wheels.size(),
      [&](size_t i) {
        const scan::Input& input = wheels[i]->input;
        const bool is_spare = stacks.is_spare(*wheels[i]);
        try {
          const std::shared_ptr<const Tree> tree = scan::scan_wheel(input, setup_.context);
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
  Scanned scanned{{.environment = planned.stack.environment,
                   .projects = planned.stack.projects,
                   .unlisted = planned.stack.unlisted}};
  std::vector<scan::WheelListing> members;
  for (const auto& [project, pick] : planned.picks) {
    const std::shared_ptr<const Tree> tree = tree_of(pick.wheel->input);
    if (!pick.is_installable || !tree) continue;
    scanned.stack.modules.add(*tree);
    members.push_back(*pick.wheel);
  }
  scanned.siblings = std::make_unique<SiblingIndex>(std::move(members), sibling_trees_, setup_.context);
  return scanned;
}

void ScannedStacks::find_process_libraries(const Stacks::Planned& planned, const systems::System& system,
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
        wheel.installation = wheel.siblings.around(tree, setup_.disk);
        try {
          wheel.needs = system.find_needs(*wheel.installation, exclude);
          if (!wheel.needs->platform) return;
          wheel.platform =
              planned.target != nullptr
                  ? planned.target->platform_for(wheel.needs->tags, setup_.disk)
                  : std::shared_ptr<const analysis::Platform>(wheel.needs, wheel.needs->platform.get());
          wheel.loaded = load_tree(system, *wheel.installation, *wheel.platform,
                                   analysis::find_entry_points(tree, *wheel.platform), *wheel.needs, exclude);
        } catch (const LimitExceeded&) {
          return;  // its own audit meets the limit again, and reports it
        }
      },
      Pool::Level::outer);

  std::vector<install::LoadedDistribution> distributions;
  for (const LoadedWheel& wheel : wheels) {
    if (const auto& reach = wheel.loaded.reach) distributions.push_back({reach->graph(), *reach});
    scanned.platforms.push_back(wheel.platform);
  }
  // A stack is for one system, and the others find nothing.
  if (install::ProcessLibraries found = system.find_process_libraries(distributions); !found.all.empty())
    scanned.stack.process_libraries = std::move(found);
}

}  // namespace wheelaudit::driver
