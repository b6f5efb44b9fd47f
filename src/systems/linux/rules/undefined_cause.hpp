// Why the loader did not find a symbol, and who might define it after all.
#pragma once

#include "systems/linux/rules/context.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

struct UndefinedCause {
  // The comments say what `name` and `release` hold.
  enum class Kind : std::uint8_t {
    unexplained,
    unexplained_until_called,
    no_version_table,
    not_in_named_library,
    in_other_glibc_library,     // the one that is asked, and `home` the one that has it
    in_unlinked_glibc_library,  // `home` has it
    from_newer_libc,            // the first release that has it
    from_newer_gcc,             // its version, and `home` the library
    not_in_this_python,
    hidden_by_glibc,         // the first release that hides it
    in_unlinked_member,      // the member
    in_member_never_global,  // the member
    unbindable_on_musl,      // the member
  };
  enum class Doubt : std::uint8_t { none, unknown_exports, interpreter_library, global_scope };

  auto operator<=>(const UndefinedCause&) const = default;

  Kind kind = Kind::unexplained;
  std::string name;
  std::string home;
  Version release;
  Doubt doubt = Doubt::none;
  std::string doubt_source;  // the library or the line of Python
};

class UndefinedCauses {
 public:
  explicit UndefinedCauses(const LinuxContext& context);

  UndefinedCause of(const LinuxLoad& load, const MissingSymbol& missing) const;

 private:
  using LibrariesByPackage = std::map<const Package*, std::set<std::string_view>>;

  std::optional<UndefinedCause> wrong_glibc_library(const File& file, const formats::Import& import) const;
  UndefinedCause by_glibc_history(const LinuxLoad& load, const formats::Import& import) const;
  void add_doubt(const LinuxLoad& load, const MissingSymbol& missing, UndefinedCause& cause) const;
  std::string unknown_library_around(const LinuxLoad& load, const formats::Import& import) const;
  void find_definers();
  const File* member_defining(const std::string& name, const File& user) const;

  const LinuxContext& context_;
  const LoaderTraits& traits_;
  LibrariesByPackage unknown_libraries_;  // that others supply, or whose exports are not known
  LibrariesByPackage lacking_libraries_;
  // For each symbol that a load lacks, the files of the inputs that define it.
  std::unordered_map<std::string_view, std::vector<const File*>> definers_;
};

}  // namespace wheelaudit::systems
