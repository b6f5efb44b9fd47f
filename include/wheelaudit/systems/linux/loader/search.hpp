// The search for one library that is not loaded yet (ld.so(8); glibc's elf/dl-load.c; musl's ldso/dynlink.c).
// A name with a slash is a path. For any other, the first file that opens wins, in this order:
//
// glibc: the DT_RPATH of the requester and of each object that led to it, unless the requester has a
// DT_RUNPATH; LD_LIBRARY_PATH; the requester's own DT_RUNPATH; ld.so.cache; the built-in folders.
//
// musl: LD_LIBRARY_PATH; the path of either kind of the requester and of each object that led to it; the
// system's folders.
#pragma once

#include "wheelaudit/loader/load.hpp"
#include "wheelaudit/loader/surroundings.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit {

struct SearchResult {
  std::vector<Candidate> candidates;  // the first one wins
  bool comes_with_input = false;      // the first was opened in the surroundings
  MissingLibrary missing;             // if there are none
};

// With `find_rivals` it goes on through the search paths after the first hit.
SearchResult search_library(const Surroundings& surroundings, const LinuxPlatform& platform,
                            const LinuxLoad& load, int requester, const std::string& name, bool find_rivals);

// A copy of a library on the platform that defines `version`. Empty if there is none.
std::string find_copy_with_version(const LinuxPlatform& platform, const std::string& library,
                                   const std::string& version);

}  // namespace wheelaudit
