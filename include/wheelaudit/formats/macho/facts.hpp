// What dyld reads from one slice of a Mach-O file.
#pragma once

#include "wheelaudit/formats/macho/export_trie.hpp"
#include "wheelaudit/formats/macho/layout.hpp"
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit::formats {

// As LC_BUILD_VERSION numbers them. There are others.
// NOLINTNEXTLINE(performance-enum-size): it holds any number that a file has
enum class AppleSystem : std::uint32_t { macos = 1, ios = 2, ios_simulator = 7 };

struct CodeSignature {
  enum class State : std::uint8_t { unchecked, sound, absent, unreadable, too_short, stale };

  State state = State::unchecked;
  std::uint64_t stale_page = 0;  // the first
};

struct MachOFacts final : Slice {
  enum class Type : std::uint8_t { other, program, library, bundle };

  struct Build {
    AppleSystem system;
    Version minimum;
    Version sdk;
  };
  struct Dylib {
    std::string name;
    bool is_weak = false;        // it may be absent
    bool is_reexported = false;  // its symbols count as this file's
  };
  struct Import {
    // In place of a library: whichever file has the symbol. -1 is the process's program.
    static constexpr int from_anywhere = -2;

    auto operator<=>(const Import&) const = default;

    int library;       // counts `dylibs` from 1
    std::string name;  // a C name has an underscore in front
    bool is_weak = false;
  };

  std::string architecture_name() const override { return cpu; }
  bool is_native() const override { return type != Type::other; }
  bool is_program() const override { return type == Type::program; }
  bool is_linkable() const override { return type == Type::library || type == Type::bundle; }
  bool can_share_process(const Slice& other) const override;
  bool imports_modules() const override;
  std::vector<std::string_view> python_imports() const override;
  bool defines(std::string_view name) const override;
  void describe(BinaryReport& report) const override;
  // Null if it is for other systems.
  const Build* build_for(AppleSystem system) const;

  std::string cpu;
  Type type = Type::other;
  bool has_two_level_names = true;  // if not, each import is sought anywhere
  bool has_chained_fixups = false;
  bool is_for_shared_cache = false;
  int uuid_count = 0;
  int install_name_count = 0;
  std::uint64_t symbol_names_offset = 0;  // of a 64-bit slice that has any
  std::vector<MachOSegment> segments;     // of a 64-bit slice
  std::vector<Build> builds;              // never empty in a native slice
  std::vector<Dylib> dylibs;
  Strings rpaths;
  std::vector<Import> imports;
  std::optional<ExportTrie> exports;  // none in a file for Mac OS X 10.5 or older
  CodeSignature signature;
};

}  // namespace wheelaudit::formats
