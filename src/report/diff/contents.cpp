#include "report/diff/contents.hpp"

#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::report {

namespace {

struct Demand {
  std::string version;
  std::string member;
  Strings symbols;
};

// The highest version in each family, with the first member that needs it.
std::map<std::string, Demand> versions_demanded(const Result& wheel) {
  std::map<std::string, Demand> demands;
  for (const auto& [family, number] : wheel.needs)
    demands[family].version = fmt::format("{}_{}", family, number);
  for (const BinaryReport& binary : wheel.binaries) {
    for (const VersionReport& need : binary.versions) {
      Demand& demand = demands[SymbolVersion(need.version).family];
      if (demand.version.empty()) demand.version = need.version;
      if (demand.version != need.version || (!demand.member.empty() && demand.member != binary.member))
        continue;
      demand.member = binary.member;
      append(demand.symbols, need.symbols);
    }
  }
  return demands;
}

// By name, each with a member that needs it. Those that every machine has are left out.
std::map<std::string, std::string> outside_libraries(const Result& wheel) {
  std::vector<const systems::System*> systems;
  for (const PlatformTag& tag : wheel.platform_tags())
    for (const systems::System* system : systems::all_systems())
      if (tag.system == PlatformTag::System::any || system->audits(tag)) add_unique(systems, system);
  std::map<std::string, std::string> libraries;
  for (const BinaryReport& binary : wheel.binaries) {
    for (const LibraryReport& library : binary.libraries) {
      const bool is_everywhere = std::ranges::any_of(
          systems, [&](const systems::System* system) { return system->is_on_every_machine(library.name); });
      if (library.source != "input" && library.source != "unreachable" && !is_everywhere)
        libraries.emplace(library.name, binary.member);
    }
  }
  return libraries;
}

// A release of macOS, iOS or Android that the wheel's tag asks for too. A change of the tag is told by
// itself.
bool is_within_tag(const Result& wheel, const std::string& version) {
  const SymbolVersion need(version);
  bool is_of_system = false;
  for (const PlatformTag& whole : wheel.platform_tags()) {
    for (const PlatformTag& tag : whole.by_cpu()) {
      if (tag.family() != need.family) continue;
      const bool names_minor = tag.system != PlatformTag::System::macos || need.number[0] < 11;
      if ((names_minor ? need.number : Version{need.number[0]}) > tag.release) return false;
      is_of_system = true;
    }
  }
  return is_of_system;
}

void compare_versions(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  std::map<std::string, Demand> old_demands = versions_demanded(old_wheel);
  for (const auto& [family, now] : versions_demanded(new_wheel)) {
    const std::string was = old_demands[family].version;
    old_demands.erase(family);
    if (was == now.version || is_within_tag(new_wheel, now.version)) continue;
    const bool worse = was.empty() || SymbolVersion(now.version).number > SymbolVersion(was).number;
    changes.push_back(
        {worse, "version",
         fmt::format("needs {}{}", spoken_version(now.version),
                     was.empty() ? ", a new family of versions" : ", where it needed " + spoken_version(was)),
         was, now.version, worse ? now.member : "", worse ? now.symbols : Strings()});
  }
  for (const auto& [family, was] : old_demands)
    if (!is_within_tag(old_wheel, was.version))
      changes.push_back({false, "version", "no longer needs " + spoken_version(was.version), was.version});
}

void compare_libraries(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  std::map<std::string, std::string> old_libraries = outside_libraries(old_wheel);
  for (const auto& [name, member] : outside_libraries(new_wheel))
    if (old_libraries.erase(name) == 0)
      changes.push_back(
          {true, "library", fmt::format("needs {} from outside the wheel", name), "", name, member});
  for (const auto& [name, member] : old_libraries)
    changes.push_back({false, "library", "no longer needs " + name, name});
}

// The level that a binary's note declares, with the first member that has the highest.
std::pair<std::string, std::string> declared_level(const Result& wheel) {
  std::pair top(1, std::string());
  for (const BinaryReport& binary : wheel.binaries) {
    const auto implies_it = [&](const systems::System* system) {
      return system->cpu_level_implied_by(binary.member) >= binary.isa_level;
    };
    if (binary.isa_level > top.first && std::ranges::none_of(systems::all_systems(), implies_it))
      top = {binary.isa_level, binary.member};
  }
  return {fmt::format("x86-64-v{}", top.first), top.second};
}

void compare_cpu_levels(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  // Results of the first release know only what is declared, and so does a wheel whose code is not read.
  const bool knows_code = !old_wheel.cpu_level.empty() && !new_wheel.cpu_level.empty();
  const auto level_of = [&](const Result& wheel) {
    return knows_code && wheel.cpu_level != "x86-64" ? wheel.cpu_level : declared_level(wheel).first;
  };
  const std::string was = level_of(old_wheel);
  const std::string now = level_of(new_wheel);
  if (was.starts_with("x86") != now.starts_with("x86"))
    return;  // a universal wheel tells only of its first CPU
  const Extensions used = Extensions::named(old_wheel.cpu_extensions);
  const Extensions added = knows_code ? Extensions::named(new_wheel.cpu_extensions) - used : Extensions();
  const auto adds = [&](const BinaryReport& each) {
    return !(Extensions::named(each.cpu_extensions) & added).empty();
  };
  const auto user = std::ranges::find_if(new_wheel.binaries, adds);
  const std::string member =
      user != new_wheel.binaries.end() ? user->member : declared_level(new_wheel).second;
  const std::string architecture = now.starts_with("x86") ? "x86_64" : "aarch64";
  if (was != now) {
    const bool is_worse = is_higher_level(now, was);
    changes.push_back({is_worse, "cpu", fmt::format("needs an {} CPU, where it needed {}", now, was), was,
                       now, is_worse ? member : ""});
  } else if (cpus_lacking(used | added, architecture) != cpus_lacking(used, architecture)) {
    changes.push_back({true, "cpu", fmt::format("needs a CPU with {}", listed(added.names(), 9)),
                       join(used.names(), " "), join(new_wheel.cpu_extensions, " "), member});
  }
}

// As in results from a release that did not read the wheel's system.
bool lacks_libraries(const Result& wheel) {
  return std::ranges::any_of(wheel.unaudited,
                             [](const std::string& part) { return mentions(part, "libraries"); });
}

Strings without(Strings items, Strings others) {
  std::ranges::sort(others);
  std::erase_if(items, [&](const std::string& item) { return std::ranges::binary_search(others, item); });
  return items;
}

void compare_gpu_targets(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  const Strings cards_lost =
      without(formats::cards_served(old_wheel.gpu), formats::cards_served(new_wheel.gpu));
  if (const Strings dropped = without(old_wheel.gpu, new_wheel.gpu); !dropped.empty())
    changes.push_back({true, "gpu",
                       fmt::format("dropped the GPU code for {}{}", join(dropped, " "),
                                   cards_lost.empty() ? "" : ", and with it " + listed(cards_lost, 12)),
                       join(dropped, " ")});
  if (const Strings added = without(new_wheel.gpu, old_wheel.gpu); !added.empty())
    changes.push_back({false, "gpu", "added GPU code for " + join(added, " "), "", join(added, " ")});
}

Strings extension_modules_of(const Result& wheel) {
  Strings modules;
  for (const BinaryReport& binary : wheel.binaries)
    if (binary.role == "extension" || (!binary.reach && python::is_named_as_extension(binary.member)))
      modules.push_back(python::module_of_member(binary.member));
  sort_unique(modules);
  std::erase(modules, "");
  return modules;
}

// Most are private, so one that is renamed is no loss.
std::optional<Change> lost_extensions(const Result& old_wheel, const Result& new_wheel) {
  const Strings was = extension_modules_of(old_wheel);
  const Strings now = extension_modules_of(new_wheel);
  if (now.size() >= was.size()) return std::nullopt;
  const Strings lost = without(was, now);
  return Change{true, "module",
                fmt::format("lost the extension module{} {}", lost.size() > 1 ? "s" : "", listed(lost)),
                join(lost, " ")};
}

// Where pip installs the wheel and every version that it needs is there.
Strings distributions_served(const Result& wheel) {
  Strings platform_tags;
  for (const std::string& tag : wheel.tags) add_unique(platform_tags, tag.substr(tag.rfind('-') + 1));
  Strings versions;
  for (const auto& [family, demand] : versions_demanded(wheel)) versions.push_back(demand.version);
  Strings served;
  for (const systems::System* system : systems::all_systems())
    append(served, system->distributions_served(platform_tags, versions));
  return served;
}

}  // namespace

Comparison compare_contents(const Result& old_wheel, const Result& new_wheel, std::vector<Change> changes) {
  std::vector<Change> demands;
  if (!lacks_libraries(old_wheel) && !lacks_libraries(new_wheel)) {
    compare_versions(old_wheel, new_wheel, demands);
    compare_libraries(old_wheel, new_wheel, demands);
  }
  compare_cpu_levels(old_wheel, new_wheel, demands);
  compare_gpu_targets(old_wheel, new_wheel, demands);
  if (const std::optional<Change> loss = lost_extensions(old_wheel, new_wheel)) {
    changes.push_back(*loss);
    // To need less is no gain then.
    std::erase_if(demands, [](const Change& change) { return !change.worse; });
  }
  append(changes, demands);
  const std::string failures = listed(new_wheel.rules_with(Severity::error));
  if (!failures.empty() && old_wheel.count(Severity::error) == 0 &&
      std::ranges::none_of(demands, &Change::worse))
    changes.push_back({true, "verdict", "fails, where it passed: " + failures, "pass", "fail"});
  std::ranges::stable_partition(changes, &Change::worse);
  Comparison comparison{old_wheel.path, new_wheel.path, std::move(changes)};
  if (comparison.changes.empty() ||
      std::ranges::none_of(old_wheel.platform_tags(), [](const PlatformTag& tag) {
        return tag.is_linux() || tag.system == PlatformTag::System::any;
      }))
    return comparison;
  const Strings was = distributions_served(old_wheel);
  const Strings now = distributions_served(new_wheel);
  comparison.distributions_lost = without(was, now);
  comparison.distributions_gained = without(now, was);
  return comparison;
}

}  // namespace wheelaudit::report
