// Some modules fail by design: they need an extra, or are there only to say that they have moved. That is no
// fault of an installation, unless the user came for them.
#include "rules/imports/import_faults.hpp"
#include "wheelaudit/packaging/import_names.hpp"

namespace wheelaudit::rules {

namespace {

using Requirers = std::map<const Package*, std::vector<const Package*>>;

// An environment does not record which extras were asked for, so only those count that the distributions ask
// for.
Requirers find_required(const PlatformContext& context, const packaging::MarkerValues& markers) {
  std::map<const Package*, Strings> extras;
  Requirers required;
  for (bool has_new_extras = true; std::exchange(has_new_extras, false);) {
    for (const auto& package : context.tree.packages) {
      for (const Requirement& requirement : package->requirements) {
        const Package* other = context.installation.distribution(requirement.project);
        if (other == nullptr || packaging::applies(requirement, markers, extras[package.get()]) == Answer::no)
          continue;
        if (other != package.get()) add_unique(required[package.get()], other);
        const size_t known = extras[other].size();
        for (const std::string& extra : requirement.extras) add_unique(extras[other], extra);
        has_new_extras = has_new_extras || extras[other].size() > known;
      }
    }
  }
  return required;
}

// Those that nothing requires, and those that only require one another.
std::set<const Package*> find_unrequired(const PlatformContext& context, Requirers required) {
  std::set<const Package*> unrequired;
  for (const auto& package : context.tree.packages) unrequired.insert(package.get());
  std::set<const Package*> unreached = unrequired;
  for (const auto& [package, others] : required)
    for (const Package* other : others) unrequired.erase(other);
  for (std::vector<const Package*> pending(unrequired.begin(), unrequired.end()); !pending.empty();) {
    const Package* package = pending.back();
    pending.pop_back();
    if (unreached.erase(package) > 0) append(pending, required[package]);
  }
  // In a ring, the one that requires most is the program, and the others are its parts.
  const auto count = [&](const Package* package) {
    return std::pair(required[package].size(), package->name.project);
  };
  if (!unreached.empty()) unrequired.insert(*std::ranges::max_element(unreached, {}, count));
  return unrequired;
}

}  // namespace

std::set<std::string> find_wanted_imports(const PlatformContext& context,
                                          const packaging::MarkerValues& markers) {
  const analysis::TopRoots& tops = context.reach.tops();
  std::set<std::string> wanted;
  for (const analysis::Root& root : tops.asked) wanted.insert(root.name);
  if (!wanted.empty()) return wanted;
  const std::set<const Package*> unrequired = find_unrequired(context, find_required(context, markers));
  std::map<const Package*, std::map<packaging::Likeness, Strings>> candidates;
  for (const analysis::Root& root : tops.packages)
    if (const Package* owner = root.module->owner(); unrequired.contains(owner))
      candidates[owner][packaging::likeness(root.name, normal_project_name(owner->name.project))].push_back(
          root.name);
  for (const auto& [owner, by_likeness] : candidates)
    for (const std::string& name : by_likeness.begin()->second)
      if (!contains(std::array{"benchmarks", "docs", "examples", "scripts", "setup", "test", "tests"}, name))
        wanted.insert(name);
  return wanted;
}

}  // namespace wheelaudit::rules
