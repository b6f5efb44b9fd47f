// A manylinux or musllinux tag is a promise: the wheel loads on any system with that release of the libc or a
// later one (PEPs 600 and 656). Its policy lists the other libraries that all such systems have, and the
// newest symbol versions of each. The tables are in policies/.
#pragma once

#include "wheelaudit/base/answer.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/model/tag.hpp"

namespace wheelaudit::systems {

constexpr std::array<std::string_view, 6> version_families{"GLIBC", "GLIBCXX",   "CXXABI",
                                                           "GCC",   "LIBATOMIC", "ZLIB"};

// The symbol versions that a policy allows or a distribution supplies.
struct VersionLimits {
  // From a cell for each family and one for the named versions.
  static VersionLimits from_cells(std::span<const std::string_view> cells);
  // Unknown for a family that policies do not track.
  Answer allows(std::string_view version) const;
  Version highest_in(std::string_view family) const;

  std::array<Version, version_families.size()> highest;
  Strings named;
};

// A library that the policies promise, from some policy on.
struct PromisedLibrary {
  std::string name;
  PlatformTag since;
  Strings needs;
  bool is_libc = false;
  bool is_of_gcc = false;
  Strings export_patterns;  // of any other
};

struct Policy {
  // A tag with no table takes its libc from its name and the rest from the nearest older table.
  // Empty if the tag names no libc, or an architecture with no policy.
  static std::optional<Policy> of(const PlatformTag& tag);
  // Oldest first.
  static std::vector<Policy> tables(Libc libc, std::string_view architecture);

  // Null if the policy does not promise it.
  const PromisedLibrary* library(std::string_view name) const;
  Row banned_symbols(std::string_view library) const;

  PlatformTag tag;
  VersionLimits limits;
  Version table;  // the one that gives its library list and bans
};

// The first release of a libc that defines a symbol. Empty if none does.
Version libc_release_with(std::string_view symbol, Libc libc, const Architecture& architecture);
// The loader's own file, or for musl any name that stands for musl itself.
bool is_loader_name(std::string_view name, Libc libc);

}  // namespace wheelaudit::systems
