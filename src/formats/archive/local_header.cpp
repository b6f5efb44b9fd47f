#include "formats/archive/local_header.hpp"

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::formats {

namespace {

constexpr auto writer_at_fault = "build the wheel again; the tool that wrote or edited it is at fault";
constexpr CauseType<Subject> other_local_name{"local-name", "its local header names it {}", writer_at_fault};
constexpr CauseType<> other_local_encoding{
    "local-encoding", "its local header and the central directory differ on how its name is encoded",
    writer_at_fault};
constexpr CauseType<> other_local_method{
    "local-method", "its local header and the central directory differ on how it is stored", writer_at_fault};
constexpr CauseType<Text, Text> other_local_sums{
    "local-sums", "its local header says {}, but the central directory says {}", writer_at_fault};
constexpr CauseType<> other_descriptor{
    "descriptor-differs", "its data descriptor differs from the central directory", writer_at_fault};
constexpr CauseType<Text> bytes_after_member{
    "bytes-after-member", "{} follow it, which the central directory does not list", writer_at_fault};
constexpr CauseType<> malformed_local_fields{
    "local-extra-fields", "the member's local header has malformed extra fields, which PyPI refuses"};
constexpr CauseType<> data_descriptor{"descriptor", "the member has a data descriptor, which PyPI refuses",
                                      "write the wheel to a file, not to a pipe"};

constexpr size_t local_header_size = 30;

struct Sums {
  bool operator==(const Sums&) const = default;

  std::uint32_t crc;
  std::uint64_t packed_size;
  std::uint64_t size;
};

std::string describe(const Sums& sums) {
  return fmt::format("{} bytes ({} packed) with CRC-32 {:08x}", sums.size, sums.packed_size, sums.crc);
}

// Applies the zip64 field to `sums`. False if PyPI would refuse the fields.
bool read_local_extra(const ByteView& fields, Sums& sums) {
  int zip64_fields = 0;
  int unicode_names = 0;
  bool usual_size = true;
  const bool whole = for_each_extra_field(fields, [&](std::uint16_t id, const ByteView& data) {
    if (id == ZipEntry::unicode_name_field) ++unicode_names;
    if (id != ZipEntry::zip64_field) return;
    ++zip64_fields;
    usual_size = contains(std::array<size_t, 5>{0, 8, 16, 24, 28}, data.size());
    if (sums.size == ZipEntry::see_zip64 && data.size() >= 8) sums.size = data.u64(0);
    if (sums.packed_size == ZipEntry::see_zip64 && data.size() >= 8)
      sums.packed_size = data.u64(data.size() >= 16 ? 8 : 0);
  });
  return whole && usual_size && zip64_fields <= 1 && unicode_names <= 1;
}

// The signature is optional, and the sizes take four bytes or eight.
bool descriptor_agrees(ByteView descriptor, const Sums& central) {
  if (descriptor.size() == 16 || descriptor.size() == 24) {
    if (descriptor.text(0, 4) != "PK\7\x08") return false;
    descriptor = descriptor.from(4);
  }
  if (descriptor.size() == 12)
    return central == Sums{descriptor.u32(0), descriptor.u32(4), descriptor.u32(8)};
  return descriptor.size() == 20 && central == Sums{descriptor.u32(0), descriptor.u64(4), descriptor.u64(12)};
}

}  // namespace

std::uint64_t check_local_records(BlockReader& reader, const ZipEntry& entry,
                                  std::vector<Problem>& problems) {
  const auto disagree = [&](Cause cause) {
    problems.push_back({Problem::Kind::ambiguous, entry.name, std::move(cause)});
  };
  ByteView header(reader.at(entry.offset, local_header_size), "local header");
  if (header.text(0, 4) != "PK\3\4") throw Malformed("its local header is missing");
  const size_t header_size = local_header_size + header.u16(26) + header.u16(28);
  header = ByteView(reader.at(entry.offset, header_size), "local header");
  const std::uint64_t data = entry.offset + header_size;
  if (data > entry.end || entry.packed_size > entry.end - data)
    throw Malformed("its data runs into the next member");

  const std::string_view name = header.text(local_header_size, header.u16(26));
  if (name != entry.name) disagree(other_local_name(name));
  if (((header.u16(6) ^ entry.flags) & ZipEntry::utf8_name) != 0 && !is_ascii(name))
    disagree(other_local_encoding());
  if (header.u16(8) != entry.method ||
      ((header.u16(6) ^ entry.flags) & (ZipEntry::encrypted | ZipEntry::descriptor_follows)) != 0)
    disagree(other_local_method());
  const Sums central{entry.crc, entry.packed_size, entry.size};
  Sums local{header.u32(14), header.u32(18), header.u32(22)};
  if (!read_local_extra(header.slice(local_header_size + name.size(), header.u16(28)), local))
    problems.push_back({Problem::Kind::refused_by_pypi, entry.name, malformed_local_fields()});

  const std::uint64_t data_end = data + entry.packed_size;
  const std::uint64_t gap = entry.end - data_end;
  if (entry.has_descriptor()) {
    problems.push_back({Problem::Kind::refused_by_pypi, entry.name, data_descriptor()});
    if (gap > 24 ||
        !descriptor_agrees({reader.file().read(data_end, gap, "descriptor").bytes(), "descriptor"}, central))
      disagree(other_descriptor());
    return data;
  }
  if (local != central)
    disagree(other_local_sums(describe(local), describe(central)));
  else if (gap > 0)
    disagree(bytes_after_member(counted(gap, "stray byte")));
  return data;
}

}  // namespace wheelaudit::formats
