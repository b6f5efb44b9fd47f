#include "wheelaudit/driver/placement.hpp"

namespace wheelaudit::driver {

namespace {

Placements place_alone(const Tree& tree, const Job& job, const Shared& shared) {
  Placements placements{.siblings = shared.siblings.siblings_of(tree)};
  const std::shared_ptr<const analysis::Installation> installation =
      placements.siblings.around(tree, shared.setup.disk);
  for (const systems::Target* target : job.targets) placements.all.push_back({target, installation});
  if (job.targets.empty()) placements.all.push_back({nullptr, installation});
  if (tree.kind != InputKind::environment) return placements;
  placements.environment = std::make_unique<install::Stack>(install::stack_of_environment(tree));
  for (Placement& placement : placements.all) placement.stacks.push_back(placements.environment.get());
  return placements;
}

// It is checked only on the targets that pick it.
Placements place_in_stacks(const Tree& tree, const Job& job, const Shared& shared) {
  std::vector<Placement> all;
  for (const Stacks::Planned* planned : job.stacks) {
    const ScannedStacks::Scanned& scanned = shared.stacks->of(*planned);
    if (all.empty() ||
        (planned->target != nullptr && (planned->is_pinned || planned->target != all.back().target)))
      all.push_back({planned->target, scanned.siblings->siblings_of(tree).around(tree, shared.setup.disk)});
    all.back().stacks.push_back(&scanned.stack);
  }
  return {std::move(all)};
}

}  // namespace

rules::InputContext Placements::context(const rules::RuleSettings& settings) const {
  const auto& [target, installation, stacks] = all[0];
  return {installation->tree(), *installation, settings,
          target == nullptr ? stacks : std::span<const install::Stack* const>()};
}

Strings Placements::targets() const {
  Strings names;
  for (const Placement& placement : all)
    if (placement.target != nullptr) add_unique(names, placement.target->name());
  return names;
}

Placements place(const Tree& tree, const Job& job, const Shared& shared) {
  const bool is_in_stack = !job.stacks.empty() && shared.stacks->tree_of(job.input);
  return is_in_stack ? place_in_stacks(tree, job, shared) : place_alone(tree, job, shared);
}

}  // namespace wheelaudit::driver
