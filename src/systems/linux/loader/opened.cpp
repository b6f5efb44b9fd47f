#include "systems/linux/loader/opened.hpp"

#include "systems/linux/loader/search.hpp"
#include "systems/linux/platform/opened_by_name.hpp"

namespace wheelaudit::systems {

namespace {

std::optional<analysis::Candidate> find_opened(const analysis::Installation& installation, Searcher& searcher,
                                               const LinuxLoad& load, int caller, const std::string& name) {
  for (const analysis::LoadedObject& object : load.objects)
    if (formats::is_native_elf(*object.file) && formats::elf_of(*object.file)->soname == name)
      return analysis::Candidate{object.file, {std::string(object.path), analysis::Via::loaded}};
  const SearchResult found = searcher.search(load, caller, name, false);
  if (!found.candidates.empty()) return found.candidates.front();
  const File* meant = installation.meant_by(*load.at(caller).file, name);
  return meant != nullptr ? std::optional(analysis::Candidate{meant, {meant->path, analysis::Via::stand_in}})
                          : std::nullopt;
}

}  // namespace

std::vector<analysis::DlopenCandidate> resolve_openings(const analysis::Installation& installation,
                                                        const LinuxPlatform& platform,
                                                        const LinuxLoadGraph& graph) {
  analysis::LoadStore store(installation);
  Searcher searcher(installation, platform, store);
  std::vector<analysis::DlopenCandidate> openings;
  std::unordered_set<const File*> seen;
  for (const LinuxLoad& load : graph.linux_loads) {
    for (const analysis::LoadedObject& object : load.added()) {
      if (object.file->origin != File::Origin::input || !seen.insert(object.file).second) continue;
      for (analysis::OpenedLibrary& library : libraries_opened_by(*object.file, installation.tree())) {
        analysis::DlopenCandidate& opening = openings.emplace_back(object.file, std::move(library));
        for (const std::string& name : opening.library.names)
          if (!opening.found)
            opening.found = find_opened(installation, searcher, load,
                                        static_cast<int>(&object - load.objects.data()), name);
      }
    }
  }
  return openings;
}

}  // namespace wheelaudit::systems
