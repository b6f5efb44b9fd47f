// Loaders differ by libc and release. The model is one piece of code, and asks these traits wherever they do.
#pragma once

#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/model/tag.hpp"

namespace wheelaudit::systems {

// How a loader behaves, or a range of loaders. For a range, each flag is set if any of them has it.
struct LoaderTraits {
  // The behaviour of upstream's release, and with `and_later`, of every later one too.
  static LoaderTraits of_release(Libc libc, const Version& version, const Architecture& architecture,
                                 bool and_later);
  // Distributions backport changes, so a real loader's own messages settle what its version cannot.
  void adjust_to_binary(std::string_view loader);

  Libc libc = Libc::glibc;
  Version version;
  const Architecture* architecture = nullptr;
  std::string interpreter;
  std::uint64_t page_size = 0;  // the largest in use
  int isa_level = 1;
  Version kernel;  // that a library's ABI note is compared with; empty if it is unknown or not compared
  std::string lib_token;  // what $LIB stands for; empty if it varies
  Strings subfolders;     // tried first in each folder of a search

  std::string platform_token;  // what $PLATFORM stands for; empty if it varies
  // The releases are glibc's, unless they say otherwise.

  // From 2.30: it does not load a position-independent program as a library.
  bool refuses_pie = false;
  // From 2.41: dlopen fails, where it used to make every thread's stack executable.
  bool refuses_executable_stack = false;
  // Before 2.36, and before musl 1.2.4: it passes over DT_RELR, so the file's pointers stay wrong.
  bool ignores_relr = false;
  // From 2.36: a file with DT_RELR and version needs must also need GLIBC_ABI_DT_RELR.
  bool demands_relr_marker = false;
  // Before 2.35: a segment's own alignment must be whole pages, and must hold.
  bool checks_segment_alignment = false;
  // From 2.33: it compares the x86-64 level in a file's note with the CPU's.
  bool checks_isa_level = false;
  // From 2.33: it looks first under glibc-hwcaps, for a build that suits the CPU.
  bool searches_hwcaps = false;
  // Before 2.30: a versioned symbol must be in the library that the version need names, or in one before it.
  bool stops_at_version_file = false;
  // Before 2.41: it aborts if that library has the symbol, but no versions at all.
  bool demands_version_table = false;
  // Debian's patch for multiarch: it passes over a file of the other byte order, where upstream's stops.
  bool skips_other_byte_order = false;
  // Before 2.17: `$ORIGIN.libs` is no token, because only a slash may follow one.
  bool keeps_origin_before_dot = false;
  // Before 2.32: TLS descriptors may take the whole static reserve. RHEL 8 and Debian 11 have the later
  // behaviour, so this is known only before its 2.28.
  bool spends_all_static_tls = false;
};

// glibc 2.36 stopped passing over a library whose ABI note asks for a newer kernel.
inline bool reads_abi_notes(const LoaderTraits& traits) {
  return traits.libc == Libc::glibc && traits.version < Version{2, 36};
}

struct Behaviour {
  std::string_view name;
  bool LoaderTraits::* flag;
};
// The flags, under the names that profiles use.
std::span<const Behaviour> behaviours();

}  // namespace wheelaudit::systems
