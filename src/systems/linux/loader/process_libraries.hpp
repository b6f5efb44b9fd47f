// What distributions share once they are in one process. The loader uses again any library that goes by a
// needed name, as its SONAME or as the name that it was asked for under (glibc's _dl_map_object). And there
// is one reserve of static TLS for all that is opened.
#pragma once

#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/install/stack.hpp"

namespace wheelaudit::systems {

// A library that a tag or a distribution promises takes a name in the process, as a real one does.
inline bool is_library_or_promise(const File& file) {
  return formats::is_native_elf(file) || file.origin == File::Origin::promise;
}

install::ProcessLibraries find_linux_process_libraries(
    std::span<const install::LoadedDistribution> distributions);

// The reserve is drawn on once for each name, by whichever copy comes first. So the largest counts. Those
// that can do without are taken to come before the rest.
std::uint64_t static_tls_of(std::span<const install::ProcessLibrary* const> process_libraries);

}  // namespace wheelaudit::systems
