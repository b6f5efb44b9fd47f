#include "repair/zip_writer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include <ctime>

#include "repair/deflate.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/libzip.hpp"
#include "wheelaudit/formats/archive/member_stream.hpp"

namespace wheelaudit::repair {

namespace {

// Hands libzip a member that is already deflated.
struct PackedSource {
  static zip_int64_t answer(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& source = *static_cast<PackedSource*>(self);
    if (command == ZIP_SOURCE_OPEN)
      source.descriptor = open(source.packed.file.c_str(), O_RDONLY | O_CLOEXEC);
    if (command == ZIP_SOURCE_CLOSE) return close(source.descriptor);
    if (command == ZIP_SOURCE_READ) return read(source.descriptor, data, size);
    if (command == ZIP_SOURCE_SUPPORTS)
      return zip_source_make_command_bitmap(ZIP_SOURCE_OPEN, ZIP_SOURCE_READ, ZIP_SOURCE_CLOSE,
                                            ZIP_SOURCE_STAT, ZIP_SOURCE_ERROR, ZIP_SOURCE_FREE, -1);
    if (command == ZIP_SOURCE_ERROR) {
      zip_error_t error;
      zip_error_init_with_code(&error, ZIP_ER_READ);
      return zip_error_to_data(&error, data, size);
    }
    if (command != ZIP_SOURCE_STAT) return 0;
    auto& status = *static_cast<zip_stat_t*>(data);
    zip_stat_init(&status);
    status.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD;
    status.size = source.packed.size;
    status.comp_size = source.packed.packed_size;
    status.crc = source.packed.crc;
    status.comp_method = ZIP_CM_DEFLATE;
    return sizeof status;
  }

  Deflated packed;
  int descriptor = -1;
};

formats::ZipHandle open_archive(const std::string& path, int flags) {
  formats::ZipHandle archive = formats::open_zip(path, flags);
  if (!archive) throw Failure("cannot open " + path);
  return archive;
}

std::optional<std::time_t> source_date_epoch() {
  const std::string text = environment_variable("SOURCE_DATE_EPOCH");
  if (text.empty()) return std::nullopt;
  const auto seconds = parse_number(text);
  if (!seconds) throw Failure(fmt::format("SOURCE_DATE_EPOCH is '{}', not a number of seconds", text));
  constexpr std::uint64_t year_1980 = 315532800;
  constexpr std::uint64_t year_2107 = 4323283200;
  return static_cast<std::time_t>(std::clamp(*seconds, year_1980, year_2107));
}

// MS-DOS packs a time and a date into 16 bits each, in steps of two seconds and from 1980 (APPNOTE 4.4.6).
// They are in UTC, so that the bytes do not depend on the time zone.
void set_time(zip_t* archive, zip_uint64_t index, std::time_t time) {
  std::tm utc{};
  gmtime_r(&time, &utc);
  zip_file_set_dostime(
      archive, index, static_cast<zip_uint16_t>(utc.tm_hour << 11 | utc.tm_min << 5 | utc.tm_sec / 2),
      static_cast<zip_uint16_t>((utc.tm_year - 80) << 9 | (utc.tm_mon + 1) << 5 | utc.tm_mday), 0);
}

void set_mode(zip_t* old_archive, zip_t* archive, zip_uint64_t index, const NewMember& member) {
  zip_uint8_t system = ZIP_OPSYS_UNIX;
  zip_uint32_t attributes = (S_IFREG | member.mode.value_or(0644)) << 16;  // Unix has the high half
  if (member.original && !member.mode)
    zip_file_get_external_attributes(old_archive, *member.original, 0, &system, &attributes);
  zip_file_set_external_attributes(archive, index, 0, system, attributes);
}

}  // namespace

NewFile::NewFile(std::string path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) throw system_failure("cannot write " + path_);
}

NewFile::~NewFile() { close(descriptor_); }

void NewFile::write(Bytes bytes) {
  if (!write_whole(descriptor_, as_text(bytes))) throw system_failure("cannot write " + path_);
}

void extract_member(InputFile& archive, const formats::ZipEntry& entry, const std::string& destination) {
  NewFile file(destination);
  formats::for_each_chunk(archive, entry, [&](Bytes chunk) { file.write(chunk); });
}

void write_zip(const std::string& old_archive, const std::vector<NewMember>& members,
               const TemporaryFolder& folder, const std::string& name, int compression_level, Pool& pool) {
  const std::optional<std::time_t> fixed_time = source_date_epoch();
  std::deque<PackedSource> packed;
  const formats::ZipHandle old = open_archive(old_archive, ZIP_RDONLY);
  formats::ZipHandle archive = open_archive(folder.file(name), ZIP_CREATE | ZIP_TRUNCATE);
  const auto failure = [&] {
    return Failure{fmt::format("cannot write {}: {}", name, zip_strerror(archive.get()))};
  };
  for (const NewMember& member : members) {
    zip_source_t* source =
        member.file.empty()
            ? zip_source_zip_file(archive.get(), old.get(), member.original.value_or(0), ZIP_FL_COMPRESSED, 0,
                                  -1, nullptr)
            : zip_source_function(archive.get(), PackedSource::answer,
                                  &packed.emplace_back(deflate_file(member.file, compression_level, pool)));
    const zip_int64_t added =
        source != nullptr ? zip_file_add(archive.get(), member.name.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
    if (added < 0) {
      zip_source_free(source);
      throw failure();
    }
    const auto index = static_cast<zip_uint64_t>(added);
    zip_stat_t old_member;
    // libzip would copy an empty deflated member without its two bytes of data, which uv refuses.
    if (member.file.empty() && zip_stat_index(old.get(), member.original.value_or(0), 0, &old_member) == 0 &&
        (old_member.comp_method == ZIP_CM_STORE || old_member.size == 0))
      zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
    set_mode(old.get(), archive.get(), index, member);
    if (fixed_time || !member.file.empty())
      set_time(archive.get(), index, fixed_time.value_or(std::time(nullptr)));
  }
  if (zip_close(archive.get()) != 0) throw failure();
  std::ignore = archive.release();  // closing has freed it
}

}  // namespace wheelaudit::repair
