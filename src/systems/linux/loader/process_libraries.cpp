#include "systems/linux/loader/process_libraries.hpp"

#include "systems/linux/loader/tls_reserve.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"

namespace wheelaudit::systems {

namespace {

// A library as it is first seen to be loaded for one distribution.
struct Sighting {
  install::ProcessLibrary process_library;
  const install::LoadedDistribution* distribution;
  const LinuxLoad* load;
  int index;
  Strings names;
};

std::vector<const File*> libraries_under(const analysis::Load& load, int index) {
  std::vector<int> found{index};
  std::vector<const File*> files;
  for (size_t next = 0; next < found.size(); ++next) {
    files.push_back(load.at(found[next]).file);
    for (const analysis::Dependency& dependency : load.at(found[next]).dependencies)
      if (dependency.object >= 0) add_unique(found, dependency.object);
  }
  return files;
}

std::string_view name_needed_as(const analysis::Load& load, int index) {
  if (const int parent = load.at(index).parent; parent >= 0)
    for (const analysis::Dependency& dependency : load.at(parent).dependencies)
      if (dependency.object == index) return dependency.name;
  return {};
}

std::deque<Sighting> sight_libraries(std::span<const install::LoadedDistribution> distributions) {
  std::deque<Sighting> sightings;
  std::map<std::pair<const Package*, const File*>, Sighting*> known;
  const auto sight = [&](const install::LoadedDistribution& distribution, const LinuxLoad& load,
                         int index) -> Sighting& {
    const install::ProcessLibrary process_library{load.at(index).file, load.entry().package};
    Sighting*& sighting = known[{process_library.owner, process_library.file}];
    if (sighting == nullptr) sighting = &sightings.emplace_back(process_library, &distribution, &load, index);
    return *sighting;
  };
  for (const install::LoadedDistribution& distribution : distributions) {
    for (const LinuxLoad& load : dynamic_cast<const LinuxLoadGraph&>(distribution.graph).linux_loads) {
      if (load.role == analysis::Role::program || load.role == analysis::Role::copy || load.is_refused)
        continue;
      const auto add_name = [&](int index, std::string_view name) {
        if (std::cmp_greater_equal(index, load.first_opened) && is_library_or_promise(*load.at(index).file) &&
            !name.empty() && !has_repair_hash(name))
          add_unique(sight(distribution, load, index).names, std::string(name));
      };
      for (const analysis::LoadedObject& object : load.added()) {
        if (formats::is_native_elf(*object.file))
          add_name(static_cast<int>(&object - load.objects.data()), formats::elf_of(*object.file)->soname);
        for (const analysis::Dependency& dependency : object.dependencies)
          add_name(dependency.object, dependency.name);
      }
      const auto add_takers = [&](const std::vector<int>& owners, std::uint64_t optional_share) {
        for (const int index : owners) {
          if (!load.refusals_of(load.at(index)).empty()) continue;
          install::ProcessLibrary& taker = sight(distribution, load, index).process_library;
          if (taker.static_tls == 0 || optional_share == 0) taker.optional_tls_share = optional_share;
          taker.static_tls = formats::elf_of(*taker.file)->tls_size;
          if (taker.needed_as.empty()) taker.needed_as = name_needed_as(load, index);
        }
      };
      add_takers(load.static_tls_owners, 0);
      add_takers(load.optional_tls_owners, load.tls_for_descriptors);
    }
  }
  return sightings;
}

// The system has one copy of a library, though each distribution may see it as a file of its own.
bool is_same_library(const File& a, const File& b) {
  return a.path == b.path || (!a.digest.empty() && a.digest == b.digest) ||
         (!a.is_from_inputs() && !b.is_from_inputs());
}

// An entry point is opened by its path, so its SONAME matters only if some binary asks for that name.
std::unordered_set<std::string_view> names_in_demand(
    std::span<const install::LoadedDistribution> distributions) {
  std::unordered_set<std::string_view> names;
  for (const install::LoadedDistribution& distribution : distributions) {
    for (const analysis::Load& load : distribution.graph.loads) {
      for (const analysis::LoadedObject& object : load.added()) {
        if (object.file != &load.entry() && formats::is_native_elf(*object.file))
          names.insert(formats::elf_of(*object.file)->soname);
        for (const analysis::Dependency& dependency : object.dependencies) names.insert(dependency.name);
      }
    }
  }
  return names;
}

void mark_contested_names(std::deque<Sighting>& sightings,
                          const std::unordered_set<std::string_view>& in_demand) {
  std::map<std::string_view, std::vector<install::ProcessLibrary*>> by_name;
  for (Sighting& sighting : sightings)
    for (const std::string& name : sighting.names)
      if (in_demand.contains(name)) by_name[name].push_back(&sighting.process_library);
  for (const auto& [name, process_libraries] : by_name) {
    const install::ProcessLibrary& first = *process_libraries[0];
    const auto has_other_owner = [&](const install::ProcessLibrary* each) {
      return each->owner != first.owner;
    };
    const auto is_other_library = [&](const install::ProcessLibrary* each) {
      return !is_same_library(*each->file, *first.file);
    };
    if (std::ranges::none_of(process_libraries, has_other_owner) ||
        std::ranges::none_of(process_libraries, is_other_library))
      continue;
    if (process_libraries.size() > limits::rivals)
      throw LimitExceeded(fmt::format(
          "distributions load {} libraries that are named {} and are not all the same; the limit is {}",
          process_libraries.size(), name, limits::rivals));
    for (install::ProcessLibrary* process_library : process_libraries)
      process_library->contested_names.emplace_back(name);
  }
}

void admit(install::ProcessLibrary newcomer, install::ProcessLibraries& process_libraries) {
  const install::ProcessLibrary& process_library =
      *process_libraries.all.emplace_back(std::make_unique<install::ProcessLibrary>(std::move(newcomer)));
  if (process_library.owner == nullptr) return;
  for (const std::string& name : process_library.contested_names)
    process_libraries.by_contested_name[name].push_back(&process_library);
  if (process_library.static_tls == 0 || !is_breakage(process_library.breakage.impact)) return;
  install::ProcessLibraries::SharedTls& tls = process_libraries.shared_tls;
  tls.projects.push_back(process_library.owner->name.project);
  tls.takers.push_back(&process_library);
  tls.takers_by_owner[process_library.owner].push_back(&process_library);
}

}  // namespace

std::uint64_t static_tls_of(std::span<const install::ProcessLibrary* const> process_libraries) {
  std::set<std::string_view> needed;
  for (const install::ProcessLibrary* process_library : process_libraries)
    needed.insert(process_library->needed_as);
  const auto name_in_process = [&](const install::ProcessLibrary& process_library) -> std::string_view {
    const formats::ElfFacts& elf = *formats::elf_of(*process_library.file);
    // An extension module is opened by its path, whatever it calls itself.
    const bool has_soname = !elf.soname.empty() && elf.module_entry_points.empty();
    if (process_library.needed_as.empty()) return has_soname ? elf.soname : process_library.file->path;
    return has_soname && needed.contains(elf.soname) ? elf.soname : process_library.needed_as;
  };
  std::map<std::string_view, std::string_view> name_by_path;  // one file is loaded once, under any name
  std::map<std::string_view, const install::ProcessLibrary*> by_name;
  for (const install::ProcessLibrary* process_library : process_libraries) {
    const std::string_view name =
        name_by_path.emplace(process_library->file->path, name_in_process(*process_library)).first->second;
    const install::ProcessLibrary*& largest = by_name[name];
    if (largest == nullptr || process_library->static_tls > largest->static_tls) largest = process_library;
  }
  std::uint64_t needed_in_all = 0;
  std::uint64_t optional = 0;
  for (const auto& [name, taker] : by_name) {
    if (taker->optional_tls_share == 0)
      needed_in_all += taker->static_tls;
    else
      optional = std::min(optional + taker->static_tls, taker->optional_tls_share);
  }
  return needed_in_all == 0 ? 0 : needed_in_all + optional;
}

// To tell what would break, Python must be read. So that waits until something is known to be in the way.
install::ProcessLibraries find_linux_process_libraries(
    std::span<const install::LoadedDistribution> distributions) {
  std::deque<Sighting> sightings = sight_libraries(distributions);
  mark_contested_names(sightings, names_in_demand(distributions));
  std::vector<const install::ProcessLibrary*> all;
  for (const Sighting& sighting : sightings)
    if (sighting.process_library.static_tls > 0) all.push_back(&sighting.process_library);
  const bool is_tls_short = static_tls_of(all) > static_tls_reserve;

  install::ProcessLibraries process_libraries;
  for (Sighting& sighting : sightings) {
    install::ProcessLibrary& process_library = sighting.process_library;
    if (!is_tls_short) process_library.static_tls = 0;
    if (process_library.static_tls == 0 && process_library.contested_names.empty()) continue;
    process_library.brought = libraries_under(*sighting.load, sighting.index);
    const bool is_own = process_library.file->origin == File::Origin::input &&
                        process_library.file->package == process_library.owner;
    process_library.breakage = is_own ? sighting.distribution->reach.breakage_of(*process_library.file)
                                      : sighting.distribution->reach.breakage_of(sighting.load->entry());
    admit(std::move(process_library), process_libraries);
  }
  sort_unique(process_libraries.shared_tls.projects);
  process_libraries.shared_tls.total = static_tls_of(process_libraries.shared_tls.takers);
  return process_libraries;
}

}  // namespace wheelaudit::systems
