// What distributions share once they are in one process. The loader uses again any library that goes by a
// needed name, as its SONAME or as the name that it was asked for under (glibc's _dl_map_object).
#pragma once

#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"

namespace wheelaudit::systems {

// A library that a tag or a distribution promises takes a name in the process, as a real one does.
inline bool is_library_or_promise(const File& file) {
  return formats::is_native_elf(file) || file.origin == File::Origin::promise;
}

// A library that one distribution brings into the process.
struct ProcessLibrary {
  const File& file() const { return *object->file; }
  const Package* owner() const { return load->entry().package; }  // whose code loads it
  // It, and all the libraries that it needs.
  std::vector<const File*> brought() const;

  const analysis::Load* load;
  const analysis::LoadedObject* object;
};

// By each name under which different distributions load different libraries. Throws LimitExceeded.
using Rivals = std::map<std::string_view, std::vector<ProcessLibrary>>;
Rivals find_rivals(const analysis::LoadGraph& graph);

}  // namespace wheelaudit::systems
