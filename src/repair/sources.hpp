// Where on this machine a wheel's libraries come from. The loader model decides, so what gets bundled is
// what the wheel loaded before it was repaired.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/repair/plan.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/machine.hpp"

namespace wheelaudit::repair {

std::string sha256_of_file(const std::string& path);  // in hex

class LibrarySources {
 public:
  // `traits` are those of the loader that the wheel is for.
  LibrarySources(const analysis::Installation& installation, const systems::LoaderTraits& traits,
                 const BundleOptions& options);

  // What the loader takes for `name` when `requester` needs it. Null if it finds nothing.
  const analysis::LoadedObject* find(const File& requester, const std::string& name) const;

  // True if no search path names its folder, and it comes from the cache or a system folder.
  bool is_found_by_default(const File& requester, const std::string& name) const;

  // True if only the wheel has a copy, which no search leads to. `find` gives that copy.
  bool is_out_of_reach(const File& requester, const std::string& name) const;

 private:
  systems::Machine machine_;
  std::unique_ptr<const systems::LinuxLoadGraph> graph_;
  std::map<std::pair<const File*, std::string_view>, std::pair<const analysis::LoadedObject*, analysis::Via>>
      found_;
};

}  // namespace wheelaudit::repair
