// LIEF decodes dynamic entries, version tables and notes. It copies all that it is given, takes a cut file in
// silence, and allocates whatever a count asks for. So it never sees a file, only small ranges whose bounds
// have been checked.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/base/io/byte_writer.hpp"
#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::formats {

struct DynamicEntry {
  std::uint64_t tag, value;
};

// Most sections have fewer, and LIEF has a limit of its own on a long one.
constexpr std::uint64_t dynamic_entries_at_once = 64;

// Up to and with the first DT_NULL.
std::vector<DynamicEntry> decode_dynamic_entries(const ElfHeader& header, Bytes entries);

// Records as the file has them, but with a string table of their own.
struct VersionTables {
  explicit VersionTables(bool little_endian) : needs(little_endian), definitions(little_endian) {}

  std::string names{'\0'};
  ByteWriter needs;
  ByteWriter definitions;
  std::uint64_t need_count = 0;
  std::uint64_t definition_count = 0;
};

// A number in DT_VERSYM. Its top bit hides the symbol from references that name no version.
constexpr std::uint16_t hidden_version_bit = 0x8000;
constexpr std::uint16_t version_number_mask = 0x7FFF;

// What those numbers stand for.
struct VersionIndex {
  std::map<std::uint16_t, int> needs;  // to an index in ElfFacts::version_needs
  std::map<std::uint16_t, std::string> definitions;
};

// Fills in the version needs and definitions of `facts`.
VersionIndex decode_versions(const VersionTables& tables, ElfFacts& facts);

struct GnuNote {
  Version kernel;  // empty unless it is a whole ABI note
  bool is_for_linux = true;
  std::optional<int> isa_level;  // of a property note: the x86-64 level that is needed, or 0
};

// One whole note whose owner is GNU. Throws Malformed.
GnuNote decode_gnu_note(const ElfHeader& header, const ByteView& note);

}  // namespace wheelaudit::formats
