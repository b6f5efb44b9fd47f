// A zip file is read from its end. The end record points to the central directory, which has a record for
// each member: its name, sizes, CRC-32, and the offset of its local header. A number too large for its field
// stands in a zip64 record or extra field instead (PKWARE's APPNOTE, sections 4.3 to 4.5).
//
// libzip must accept the archive and list the same members. It shows no offsets or flags, so those come from
// a walk over the records.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::formats {

constexpr std::string_view download_again = "download or build the wheel again";
constexpr std::string_view use_another_zip_library = "write the wheel again with another zip library";

struct ZipEntry {
  static constexpr std::uint16_t stored = 0;
  static constexpr std::uint16_t deflated = 8;
  // The flags (APPNOTE 4.4.4).
  static constexpr std::uint16_t encrypted = 0x1;
  static constexpr std::uint16_t descriptor_follows = 0x8;  // the sizes and the CRC-32 come after the data
  static constexpr std::uint16_t patch = 0x20;              // the data is a change to some other file
  static constexpr std::uint16_t strongly_encrypted = 0x40;
  static constexpr std::uint16_t utf8_name = 0x800;  // without it, a name is in code page 437
  // The ids of extra fields (APPNOTE 4.5.2 and 4.6.9).
  static constexpr std::uint16_t zip64_field = 1;
  static constexpr std::uint16_t unicode_name_field = 0x7075;
  // In place of a size or an offset that the zip64 field holds.
  static constexpr std::uint32_t see_zip64 = 0xFFFFFFFF;

  bool is_folder() const { return name.ends_with('/'); }
  bool has_descriptor() const { return (flags & descriptor_follows) != 0; }
  bool has_utf8_name() const { return (flags & utf8_name) != 0; }

  std::string name;
  std::uint64_t size = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t offset = 0;  // of the local header
  std::uint64_t end = 0;     // where the next member or the directory starts
  std::uint32_t crc = 0;
  std::uint32_t mode = 0;
  std::uint16_t method = 0;
  std::uint16_t flags = 0;
  bool readable = true;  // if not, a problem says why
};

struct ZipDirectory {
  std::vector<ZipEntry> entries;
  std::vector<std::uint32_t> by_offset;  // indices of entries
  std::uint64_t unpacked_size = 0;
};

// Throws Malformed if the file is no readable zip, and LimitExceeded. Lesser faults go to `problems`.
ZipDirectory read_zip_directory(Source& file, std::vector<Problem>& problems);

// Calls visit(id, data) for each extra field of a header. False if the last one overruns.
template <class Visit>
bool for_each_extra_field(ByteView fields, Visit visit) {
  for (; fields.size() >= 4; fields = fields.from(4 + fields.u16(2))) {
    if (fields.u16(2) > fields.size() - 4) return false;
    visit(fields.u16(0), fields.slice(4, fields.u16(2)));
  }
  return true;
}

// A second opinion. Throws Malformed if libzip refuses the archive.
void compare_with_libzip(Source& file, const ZipDirectory& directory, std::vector<Problem>& problems);

}  // namespace wheelaudit::formats
