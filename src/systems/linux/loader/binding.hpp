// Once all files are mapped, the loader checks that each version that a file needs is defined by the library
// that it names (glibc's elf/dl-version.c; musl skips this). It then looks up each symbol that a relocation
// uses, in the order of the scope, and the first definition wins (elf/dl-lookup.c).
#pragma once

#include "wheelaudit/analysis/loader/load_store.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

using LoadedNames = std::unordered_map<std::string_view, int>;

class Binder {
 public:
  Binder(const LinuxPlatform& platform, analysis::LoadStore& store) : platform_(platform), store_(store) {}

  // Fills in the missing versions and symbols of a load whose libraries have been searched for.
  // Python's own symbols are taken on trust, unless `python_is_exact`.
  void bind(LinuxLoad& load, const LoadedNames& names, bool python_is_exact);

 private:
  // Most imports are defined by a direct dependency, and a file has the same ones in most loads.
  struct Memo {
    std::vector<const File*> dependencies;
    bool with_python_symbols = false;
    std::vector<const formats::Import*> unsettled;
  };

  std::vector<int> check_versions(LinuxLoad& load, int requester, const LoadedNames& names) const;
  const Memo& memo_for(const LinuxLoad& load, const analysis::LoadedObject& object,
                       const std::vector<int>& providers, bool with_python_symbols);
  void look_up(LinuxLoad& load, int requester, const formats::Import& import,
               const std::vector<int>& providers) const;

  const LinuxPlatform& platform_;
  analysis::LoadStore& store_;
  std::unordered_map<const File*, Memo> memos_;
  std::set<std::string_view> absent_libraries_;  // from the load that is being bound
};

}  // namespace wheelaudit::systems
