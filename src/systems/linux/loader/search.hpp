// The search for one library that is not loaded yet (ld.so(8); glibc's elf/dl-load.c; musl's ldso/dynlink.c).
// A name with a slash is a path. For any other, the first file that opens wins, in this order:
//
// glibc: the DT_RPATH of the requester and of each object that led to it, unless the requester has a
// DT_RUNPATH; LD_LIBRARY_PATH; the requester's own DT_RUNPATH; ld.so.cache; the built-in folders.
//
// musl: LD_LIBRARY_PATH; the path of either kind of the requester and of each object that led to it; the
// system's folders.
#pragma once

#include "wheelaudit/analysis/loader/load_store.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

struct SearchResult {
  std::vector<analysis::Candidate> candidates;  // the first one wins
  bool comes_with_input = false;                // the first was opened in the installation
  analysis::MissingLibrary missing;             // if there are none
};

// The searches on one platform.
class Searcher {
 public:
  // Stands for the search paths that an object has and inherits. Equal ones give equal searches.
  using Lineage = size_t;
  static constexpr Lineage no_lineage = 0;

  Searcher(const analysis::Installation& installation, const LinuxPlatform& platform,
           analysis::LoadStore& store)
      : installation_(installation), platform_(platform), store_(store) {}

  // With `find_rivals` it goes on through the search paths after the first hit.
  SearchResult search(const LinuxLoad& load, int requester, const std::string& name, bool find_rivals);
  // The same for a name that outlives the searcher. The result holds until the next call.
  const SearchResult& recall_or_search(const LinuxLoad& load, int requester, Lineage lineage,
                                       const std::string& name, bool find_rivals);
  Lineage lineage_of(const analysis::LoadedObject& object, Lineage of_parent);

 private:
  // Modules of one folder are loaded one after another, so the latest search for a name is the one to keep.
  struct Latest {
    std::tuple<Lineage, std::string_view, bool, bool> question;
    std::optional<SearchResult> result;
  };
  using SearchPath = std::tuple<std::string_view, std::string_view, bool, bool>;

  const analysis::Installation& installation_;
  const LinuxPlatform& platform_;
  analysis::LoadStore& store_;
  std::unordered_map<const std::string*, Latest> latest_;
  std::map<std::pair<Lineage, SearchPath>, Lineage> lineages_;
  std::vector<SearchPath> last_paths_;  // of each lineage after `no_lineage`
};

// A copy of a library on the platform that defines `version`. Empty if there is none.
std::string find_copy_with_version(const LinuxPlatform& platform, const std::string& library,
                                   const std::string& version);

}  // namespace wheelaudit::systems
