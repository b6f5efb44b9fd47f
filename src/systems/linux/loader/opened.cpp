#include "wheelaudit/systems/linux/loader/opened.hpp"

#include "wheelaudit/systems/linux/loader/search.hpp"
#include "wheelaudit/systems/linux/platform/opened_by_name.hpp"

namespace wheelaudit {

namespace {

std::optional<Candidate> find_opened(const Surroundings& surroundings, Searcher& searcher,
                                     const LinuxLoad& load, int caller, const std::string& name) {
  for (const LoadedObject& object : load.objects)
    if (is_native_elf(*object.file) && elf_of(*object.file)->soname == name)
      return Candidate{object.file, {std::string(object.path), Via::loaded}};
  const SearchResult found = searcher.search(load, caller, name, false);
  if (!found.candidates.empty()) return found.candidates.front();
  const File* meant = surroundings.meant_by(*load.at(caller).file, name);
  return meant != nullptr ? std::optional(Candidate{meant, {meant->path, Via::stand_in}}) : std::nullopt;
}

}  // namespace

std::vector<Opening> resolve_openings(const Surroundings& surroundings, const LinuxPlatform& platform,
                                      const LinuxLoadGraph& graph) {
  LoadStore store(surroundings);
  Searcher searcher(surroundings, platform, store);
  std::vector<Opening> openings;
  std::unordered_set<const File*> seen;
  for (const LinuxLoad& load : graph.linux_loads) {
    for (const LoadedObject& object : load.added()) {
      if (object.file->origin != File::Origin::input || !seen.insert(object.file).second) continue;
      for (OpenedLibrary& library : libraries_opened_by(*object.file, surroundings.tree())) {
        Opening& opening = openings.emplace_back(object.file, std::move(library));
        for (const std::string& name : opening.library.names)
          if (!opening.found)
            opening.found = find_opened(surroundings, searcher, load,
                                        static_cast<int>(&object - load.objects.data()), name);
      }
    }
  }
  return openings;
}

}  // namespace wheelaudit
