#include "wheelaudit/diff/audience.hpp"
#include "wheelaudit/diff/diff.hpp"
#include "wheelaudit/gpu/cards.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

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
  std::map<std::string, std::string> libraries;
  for (const BinaryReport& binary : wheel.binaries) {
    for (const LibraryReport& library : binary.libraries) {
      const bool is_everywhere = std::ranges::any_of(
          all_systems(), [&](const System* system) { return system->is_on_every_machine(library.name); });
      if (library.source != "input" && library.source != "unreachable" && !is_everywhere)
        libraries.emplace(library.name, binary.member);
    }
  }
  return libraries;
}

void compare_versions(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  std::map<std::string, Demand> old_demands = versions_demanded(old_wheel);
  for (const auto& [family, now] : versions_demanded(new_wheel)) {
    const std::string was = old_demands[family].version;
    old_demands.erase(family);
    if (was == now.version) continue;
    const bool worse = was.empty() || SymbolVersion(now.version).number > SymbolVersion(was).number;
    changes.push_back({worse, "version",
                       fmt::format("needs {}{}", now.version,
                                   was.empty() ? ", a new family of versions" : ", where it needed " + was),
                       was, now.version, worse ? now.member : "", worse ? now.symbols : Strings()});
  }
  for (const auto& [family, was] : old_demands)
    changes.push_back({false, "version", "no longer needs " + was.version, was.version});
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
    const auto implies_it = [&](const System* system) {
      return system->cpu_level_implied_by(binary.member) >= binary.isa_level;
    };
    if (binary.isa_level > top.first && std::ranges::none_of(all_systems(), implies_it))
      top = {binary.isa_level, binary.member};
  }
  return {fmt::format("x86-64-v{}", top.first), top.second};
}

void compare_cpu_levels(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  // Results of the first release know only what is declared, and so does a wheel without Linux code.
  const bool knows_code = !old_wheel.cpu_level.empty() && !new_wheel.cpu_level.empty();
  const auto level_of = [&](const Result& wheel) {
    return knows_code && wheel.cpu_level != "x86-64" ? wheel.cpu_level : declared_level(wheel).first;
  };
  const std::string was = level_of(old_wheel);
  const std::string now = level_of(new_wheel);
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

Strings without(Strings items, const Strings& others) {
  std::erase_if(items, [&](const std::string& item) { return contains(others, item); });
  return items;
}

void compare_gpu_targets(const Result& old_wheel, const Result& new_wheel, std::vector<Change>& changes) {
  const Strings cards_lost = without(cards_served(old_wheel.gpu), cards_served(new_wheel.gpu));
  if (const Strings dropped = without(old_wheel.gpu, new_wheel.gpu); !dropped.empty())
    changes.push_back({true, "gpu",
                       fmt::format("dropped the GPU code for {}{}", join(dropped, " "),
                                   cards_lost.empty() ? "" : ", and with it " + listed(cards_lost, 12)),
                       join(dropped, " ")});
  if (const Strings added = without(new_wheel.gpu, old_wheel.gpu); !added.empty())
    changes.push_back({false, "gpu", "added GPU code for " + join(added, " "), "", join(added, " ")});
}

void compare_tags(const Audience& was, const Audience& now, std::vector<Change>& changes) {
  for (const auto& [system, old_tag] : was.systems) {
    const auto kept = now.systems.find(system);
    if (kept == now.systems.end()) {
      if (!now.systems.contains("any"))
        changes.push_back({true, "platform",
                           "dropped " + (system == "any" ? "every platform that it does not name" : system),
                           old_tag.text});
    } else if (const PlatformTag& new_tag = kept->second; new_tag.floor() != old_tag.floor()) {
      // A linux_* tag is the weakest promise, not the oldest.
      const bool worse =
          new_tag.floor().empty() || (!old_tag.floor().empty() && new_tag.floor() > old_tag.floor());
      changes.push_back({worse, "tag", fmt::format("tagged {}, where it was {}", new_tag.text, old_tag.text),
                         old_tag.text, new_tag.text});
    }
  }
  for (const auto& [system, new_tag] : now.systems)
    if (!was.systems.contains(system))
      changes.push_back({false, "platform", "added " + system, "", new_tag.text});
  for (const PythonTag& python : was.pythons)
    if (std::ranges::none_of(now.pythons, [&](const PythonTag& other) { return covers(other, python); }))
      changes.push_back({true, "python",
                         fmt::format("dropped Python {} ({})", python.version.text(), python.abi),
                         python.version.text()});
}

// Where pip installs the wheel and every version that it needs is there.
Strings distributions_served(const Result& wheel) {
  Strings platform_tags;
  for (const std::string& tag : wheel.tags) add_unique(platform_tags, tag.substr(tag.rfind('-') + 1));
  Strings versions;
  for (const auto& [family, demand] : versions_demanded(wheel)) versions.push_back(demand.version);
  Strings served;
  for (const System* system : all_systems())
    append(served, system->distributions_served(platform_tags, versions));
  return served;
}

}  // namespace

Comparison compare_wheels(const Result& old_wheel, const Result& new_wheel) {
  Comparison comparison{old_wheel.path, new_wheel.path};
  compare_tags(Audience(old_wheel), Audience(new_wheel), comparison.changes);
  compare_versions(old_wheel, new_wheel, comparison.changes);
  compare_libraries(old_wheel, new_wheel, comparison.changes);
  compare_cpu_levels(old_wheel, new_wheel, comparison.changes);
  compare_gpu_targets(old_wheel, new_wheel, comparison.changes);
  std::ranges::stable_partition(comparison.changes, &Change::worse);
  if (comparison.changes.empty()) return comparison;
  const Strings was = distributions_served(old_wheel);
  const Strings now = distributions_served(new_wheel);
  comparison.distributions_lost = without(was, now);
  comparison.distributions_gained = without(now, was);
  return comparison;
}

}  // namespace wheelaudit
