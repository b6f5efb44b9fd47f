// A process, and the libraries that it has mapped so far. The loader takes an object's libraries breadth
// first, and uses again whatever already goes by the name (glibc's elf/dl-deps.c; musl's ldso/dynlink.c).
#pragma once

#include "systems/linux/loader/binding.hpp"
#include "systems/linux/loader/mapping.hpp"
#include "systems/linux/loader/search.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

class Process {
 public:
  Process(const analysis::Installation& installation, const LinuxPlatform& platform, Searcher& searcher,
          analysis::LoadStore& store)
      : installation_(installation),
        platform_(platform),
        searcher_(searcher),
        store_(store),
        musl_(platform.traits.libc == Libc::musl) {}

  void start(const File& executable, bool comes_with_input);
  // Makes `load` that of the library. What it maps stays, and its symbols serve later ones if `is_global`.
  void dlopen(const File& library, bool is_global = false);

  LinuxLoad load;
  LoadedNames names;

 private:
  // The loader does without a preload or an auxiliary filter that it cannot map.
  enum class Need : std::uint8_t { required, optional };

  void list_libraries_of(int entry);
  int add(const analysis::LoadedObject& object, Use use);
  int add_once(const analysis::LoadedObject& object, Use use);
  void map_dependencies(size_t position, Use use);
  void map_filters(int filter, std::vector<analysis::Dependency>& dependencies, Use use);
  analysis::Dependency map_library(int requester, const std::string& name, Use use,
                                   Need need = Need::required);
  analysis::Dependency give_up(analysis::MissingLibrary missing, const std::string& name, Use use);
  void add_rivals(analysis::Dependency& dependency, const SearchResult& found) const;

  const analysis::Installation& installation_;
  const LinuxPlatform& platform_;
  Searcher& searcher_;
  analysis::LoadStore& store_;
  bool musl_;
  int loader_ = -1;
  std::vector<int> global_scope_;
  std::vector<bool> has_dependencies_mapped_;
  std::vector<Searcher::Lineage> lineages_;
  std::unordered_map<const File*, int> by_file_;
  std::unordered_set<std::string_view> given_up_;
};

}  // namespace wheelaudit::systems
