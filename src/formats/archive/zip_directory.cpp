#include "wheelaudit/formats/archive/zip_directory.hpp"

#include <numeric>

#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/formats/archive/libzip.hpp"

namespace wheelaudit::formats {

namespace {

using enum Problem::Kind;

constexpr std::string_view rebuild_archive = "build the wheel again; a tool has changed or appended to it";
constexpr std::string_view use_plain_deflate = "write the wheel with plain deflate";
constexpr CauseType<> zip64_extra_data{
    "zip64-extra-data", "the zip64 end record carries extra data, which uv and PyPI refuse", rebuild_archive};
constexpr CauseType<> control_in_comment{
    "control-in-comment", "the archive's comment holds control bytes, which uv refuses", rebuild_archive};
constexpr CauseType<Text> bytes_after_end{"bytes-after", "{} follow the end of the archive", download_again};
constexpr CauseType<Text> zeros_after_end{
    "zeros-after", "{} follow the end of the archive, which PyPI refuses", download_again};
constexpr CauseType<Count, Count> new_zip_version{
    "zip-version", "the member needs zip version {}.{}, so pip and PyPI cannot open the archive",
    use_another_zip_library};
constexpr CauseType<> malformed_fields{
    "extra-fields", "the member's extra fields are malformed, so pip and PyPI cannot open the archive",
    use_another_zip_library};
constexpr CauseType<> unmarked_utf8{
    "unmarked-utf8",
    "the name is UTF-8 but is not marked so: pip installs it under another name, and uv refuses the wheel",
    use_another_zip_library};
constexpr CauseType<> member_comment{"member-comment", "the member has a zip comment, which PyPI refuses"};
constexpr CauseType<> member_encrypted{"encrypted", "the member is encrypted, so no installer can read it",
                                       use_plain_deflate};
constexpr CauseType<Count> rare_method{
    "method", "the member uses compression method {}, which not every installer reads", use_plain_deflate};
constexpr CauseType<> member_overlaps{"overlap", "the member overlaps another, or lies outside the archive",
                                      download_again};
constexpr CauseType<Text> bytes_before_members{"bytes-before-members", "{} come before the first member",
                                               download_again};
constexpr CauseType<> also_a_tar{"also-tar",
                                 "the file can also be read as a tar archive, which PyPI refuses"};
constexpr CauseType<Subject> other_name_in_libzip{"other-name", "some zip readers name this member {}",
                                                  rebuild_archive};

struct EndRecord {
  std::uint64_t count = 0;
  std::uint64_t directory_size = 0;
  std::uint64_t directory_offset = 0;
  std::uint64_t offset = 0;  // of the first end record, which is the zip64 one if there is one
};

void read_zip64_end(Source& file, EndRecord& end, std::vector<Problem>& problems) {
  constexpr std::uint64_t locator_size = 20;
  constexpr std::uint64_t record_size = 56;
  if (end.offset < locator_size + record_size) return;
  const Buffer locator = file.read(end.offset - locator_size, locator_size, "zip64 locator");
  if (!as_text(locator.bytes()).starts_with("PK\6\7")) return;
  const std::uint64_t offset = ByteView(locator.bytes(), "zip64 locator").u64(8);
  const Buffer bytes = file.read(offset, record_size, "zip64 end record");
  const ByteView record(bytes.bytes(), "zip64 end record");
  if (record.text(0, 4) != "PK\6\6") throw Malformed("the zip64 end record is not where its locator says");
  if (offset + record_size + locator_size != end.offset || record.u64(4) != record_size - 12)
    problems.push_back({ambiguous, "", zip64_extra_data()});
  const auto agrees = [](std::uint64_t narrow, std::uint64_t wide, std::uint64_t unset) {
    return narrow == unset || narrow == wide;
  };
  if (!agrees(end.count, record.u64(32), 0xFFFF) ||
      !agrees(end.directory_size, record.u64(40), ZipEntry::see_zip64) ||
      !agrees(end.directory_offset, record.u64(48), ZipEntry::see_zip64))
    throw Malformed("the two end records disagree");
  end = {record.u64(32), record.u64(40), record.u64(48), offset};
}

EndRecord read_end_record(Source& file, std::vector<Problem>& problems) {
  constexpr std::uint64_t record_size = 22;
  constexpr std::uint64_t longest_comment = 0xFFFF;
  const std::uint64_t tail_offset = file.size() - std::min(file.size(), record_size + longest_comment);
  const Buffer tail = file.read(tail_offset, file.size() - tail_offset, "end record");
  const std::string_view text = as_text(tail.bytes());
  const size_t at =
      text.size() < record_size ? std::string_view::npos : text.rfind("PK\5\6", text.size() - record_size);
  if (at == std::string_view::npos) throw Malformed("it has no end record");

  const ByteView record = ByteView(tail.bytes(), "end record").from(at);
  const std::string_view comment = record.text(record_size, record.u16(20));
  const std::string_view after = text.substr(at + record_size + comment.size());
  if (std::ranges::any_of(comment, [](char c) { return c >= 1 && c <= 8; }))
    problems.push_back({ambiguous, "", control_in_comment()});
  if (const std::string stray = counted(after.size(), "stray byte");
      after.find_first_not_of('\0') != std::string_view::npos)
    problems.push_back({ambiguous, "", bytes_after_end(stray)});
  else if (!after.empty())
    problems.push_back({refused_by_pypi, "", zeros_after_end(stray)});
  EndRecord end{record.u16(10), record.u32(12), record.u32(16), tail_offset + at};
  read_zip64_end(file, end, problems);
  return end;
}

// Reads the record at the start of `rest`, and moves past it.
ZipEntry take_central_record(ByteView& rest, std::vector<Problem>& problems) {
  constexpr std::uint64_t fixed_size = 46;
  if (rest.text(0, 4) != "PK\1\2") throw Malformed("its central directory is damaged");
  ZipEntry entry{.name = std::string(rest.text(fixed_size, rest.u16(28))),
                 .size = rest.u32(24),
                 .packed_size = rest.u32(20),
                 .offset = rest.u32(42),
                 .crc = rest.u32(16),
                 .mode = rest.u32(38) >> 16,  // Unix has the high half of the attributes
                 .method = rest.u16(10),
                 .flags = rest.u16(8)};
  const ByteView extra = rest.slice(fixed_size + entry.name.size(), rest.u16(30));
  const bool extra_is_whole = for_each_extra_field(extra, [&](std::uint16_t id, ByteView data) {
    if (id != ZipEntry::zip64_field) return;
    for (std::uint64_t* field : {&entry.size, &entry.packed_size, &entry.offset}) {
      if (*field != ZipEntry::see_zip64) continue;
      *field = data.u64(0);
      data = data.from(8);
    }
  });
  const auto refuse = [&](Cause cause) { problems.push_back({ambiguous, entry.name, std::move(cause)}); };
  // What Python's zipfile minds, and so pip and PyPI.
  constexpr int newest_zip_version = 63;
  if (rest.u8(6) > newest_zip_version) refuse(new_zip_version(rest.u8(6) / 10, rest.u8(6) % 10));
  if (!extra_is_whole) refuse(malformed_fields());
  if (!entry.has_utf8_name() && !is_ascii(entry.name) && is_utf8(entry.name)) refuse(unmarked_utf8());
  if (rest.u16(32) > 0) problems.push_back({refused_by_pypi, entry.name, member_comment()});
  rest = rest.from(fixed_size + entry.name.size() + extra.size() + rest.u16(32));
  return entry;
}

void check_readable(ZipEntry& entry, std::vector<Problem>& problems) {
  const bool encrypted =
      (entry.flags & (ZipEntry::encrypted | ZipEntry::strongly_encrypted | ZipEntry::patch)) != 0;
  entry.readable = !encrypted && (entry.method == ZipEntry::stored || entry.method == ZipEntry::deflated);
  if (entry.readable) return;
  problems.push_back({encrypted ? corrupt : ambiguous, entry.name,
                      encrypted ? member_encrypted() : rare_method(entry.method), true});
}

// Members must tile the file. Overlaps are found here, before anything is inflated.
void lay_out(ZipDirectory& directory, std::uint64_t directory_offset, std::vector<Problem>& problems) {
  std::vector<ZipEntry>& entries = directory.entries;
  directory.by_offset.resize(entries.size());
  std::iota(directory.by_offset.begin(), directory.by_offset.end(), 0);
  if (!std::ranges::is_sorted(entries, {}, &ZipEntry::offset))
    std::ranges::stable_sort(directory.by_offset, {}, [&](std::uint32_t i) { return entries[i].offset; });
  std::uint64_t next = directory_offset;
  for (const std::uint32_t index : directory.by_offset | std::views::reverse) {
    ZipEntry& entry = entries[index];
    entry.end = next;
    if (entry.offset >= next || entry.packed_size > next - entry.offset) {
      entry.readable = false;
      problems.push_back({ambiguous, entry.name, member_overlaps(), true});
    }
    next = std::min(next, entry.offset);
  }
  if (next > 0) problems.push_back({ambiguous, "", bytes_before_members(counted(next, "stray byte"))});
}

void check_sizes(ZipDirectory& directory, std::uint64_t archive_size) {
  for (const ZipEntry& entry : directory.entries) {
    directory.unpacked_size += std::min(entry.size, limits::unpacked_size + 1);
    if (directory.unpacked_size > limits::unpacked_size)
      throw LimitExceeded(fmt::format("it unpacks to more than {}", human_size(limits::unpacked_size)));
  }
  if (directory.unpacked_size > limits::unpacked_size_at_any_ratio &&
      directory.unpacked_size / limits::compression_ratio > archive_size)
    throw LimitExceeded(fmt::format("it unpacks to {}, more than {} times its size",
                                    human_size(directory.unpacked_size), limits::compression_ratio));
}

// A tar header carries the sum of its own bytes, with the sum's field counted as spaces.
bool starts_as_tar(Source& file) {
  if (file.size() < 512) return false;
  std::string header(as_text(file.read(0, 512, "tar header").bytes()));
  const auto stated = parse_number(trim(before(header.substr(148, 8), std::string_view("\0", 1))), 8);
  header.replace(148, 8, 8, ' ');
  const Bytes bytes = as_bytes(header);
  return stated == std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0});
}

}  // namespace

ZipDirectory read_zip_directory(Source& file, std::vector<Problem>& problems) {
  const EndRecord end = read_end_record(file, problems);
  require_range(end.directory_offset, end.directory_size, end.offset, "central directory");
  if (end.directory_offset + end.directory_size != end.offset)
    throw Malformed("its central directory is not where the end record says");
  if (end.count > limits::members)
    throw LimitExceeded(fmt::format("it has {} members, and the limit is {}", end.count, limits::members));
  if (end.directory_size > limits::central_directory)
    throw LimitExceeded(
        fmt::format("its list of members is larger than {}", human_size(limits::central_directory)));

  ZipDirectory directory;
  {
    const Buffer records = file.read(end.directory_offset, end.directory_size, "central directory");
    ByteView rest(records.bytes(), "central directory");
    directory.entries.reserve(std::min(end.count, end.directory_size / 46));
    while (rest.size() > 0 && directory.entries.size() < end.count) {
      directory.entries.push_back(take_central_record(rest, problems));
      check_readable(directory.entries.back(), problems);
    }
    if (rest.size() > 0 || directory.entries.size() != end.count)
      throw Malformed(fmt::format("its end record counts {}, but the directory holds another number",
                                  counted(end.count, "member")));
  }
  lay_out(directory, end.directory_offset, problems);
  check_sizes(directory, file.size());
  if (starts_as_tar(file)) problems.push_back({refused_by_pypi, "", also_a_tar()});
  return directory;
}

void compare_with_libzip(Source& file, const ZipDirectory& directory, std::vector<Problem>& problems) {
  const Strings names = list_with_libzip(file);
  for (size_t i = 0; i < directory.entries.size(); ++i) {
    const char* name = i < names.size() ? names[i].c_str() : nullptr;
    const std::string& listed_name = directory.entries[i].name;
    if ((name == nullptr || listed_name != name) && listed_name.find('\0') == std::string::npos)
      problems.push_back({ambiguous, listed_name, other_name_in_libzip(name != nullptr ? name : "nothing")});
  }
}

}  // namespace wheelaudit::formats
