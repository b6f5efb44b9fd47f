#include "wheelaudit/formats/archive/member_stream.hpp"

#include <isa-l/crc.h>

#include "formats/archive/local_header.hpp"
#include "wheelaudit/formats/archive/damage.hpp"

namespace wheelaudit::formats {

constexpr CauseType<> deflated_nothing{"deflated-nothing",
                                       "it is marked as deflated but has no data, which uv refuses",
                                       use_another_zip_library};
constexpr CauseType<Text> bytes_after_stream{
    "bytes-after-stream", "{} follow its compressed data, which uv refuses", download_again};

MemberStream::MemberStream(BlockReader& reader, Inflater& inflater, const ZipEntry& entry,
                           std::vector<Problem>& problems)
    : reader_(reader),
      inflater_(inflater),
      entry_(entry),
      problems_(problems),
      data_offset_(check_local_records(reader, entry, problems)) {
  constexpr std::uint64_t best_deflate_ratio = 1032;
  const bool possible = entry.method == ZipEntry::stored
                            ? entry.size == entry.packed_size
                            : entry.size / best_deflate_ratio <= entry.packed_size;
  if (!possible)
    throw Malformed(
        fmt::format("{} packed bytes cannot hold the {} that it claims", entry.packed_size, entry.size));
  if (entry.method == ZipEntry::deflated) inflater_.start();
}

void MemberStream::fail(const std::string& reason) {
  // Damage shows soon after a hole, and only at the end if the zeros happen to decode.
  const std::uint64_t end = std::min(entry_.packed_size, packed_position_ + limits::mib);
  const std::uint64_t start = end - std::min(end, 64 * limits::mib);
  const bool compressed = entry_.method == ZipEntry::deflated && entry_.size / 50 < entry_.packed_size;
  const std::string hole =
      compressed ? describe_hole(reader_.file(), data_offset_ + start, data_offset_ + end) : "";
  throw Malformed(hole.empty() ? reason : "it has " + hole);
}

size_t MemberStream::inflate(std::span<std::uint8_t> out) {
  const bool should_end = position_ + out.size() >= entry_.size;
  size_t given = 0;
  while (given < out.size() && !inflater_.has_ended()) {
    const std::uint64_t left = entry_.packed_size - packed_position_;
    const Bytes held = reader_.at(data_offset_ + packed_position_, 1);
    const Inflater::Progress progress = inflater_.inflate(
        held.first(std::min<std::uint64_t>(held.size(), left)), out.subspan(given), should_end);
    packed_position_ += progress.taken;
    given += progress.given;
    if (progress.fault != nullptr) fail(fmt::format("its compressed data is damaged ({})", progress.fault));
    if (progress.taken + progress.given == 0 && !inflater_.has_ended())
      fail("its compressed data stops early");
  }
  return given;
}

void MemberStream::read(std::span<std::uint8_t> out) {
  while (!out.empty()) {
    size_t got = 0;
    if (entry_.method == ZipEntry::stored) {
      const Bytes held = reader_.at(data_offset_ + position_, 1);
      got = std::min(held.size(), out.size());
      std::ranges::copy(held.first(got), out.begin());
    } else {
      got = inflate(out);
    }
    if (got == 0)
      fail(fmt::format("it unpacks to {} bytes, not the {} that it claims", position_, entry_.size));
    position_ += got;
    out = out.subspan(got);
  }
}

void MemberStream::finish(std::uint32_t crc) {
  const bool deflated = entry_.method == ZipEntry::deflated;
  const bool streamed = deflated && entry_.packed_size > 0;
  std::array<std::uint8_t, 1> surplus{};
  if (streamed && inflate(surplus) > 0)
    fail(fmt::format("it unpacks to more than the {} bytes that it claims", entry_.size));
  if (crc != entry_.crc)
    fail(fmt::format("its CRC-32 is {:08x}, but the archive says {:08x}", crc, entry_.crc));
  if (deflated && entry_.packed_size == 0 && !entry_.is_folder())
    problems_.push_back({Problem::Kind::ambiguous, entry_.name, deflated_nothing()});
  if (!streamed) return;
  const std::uint64_t unused = entry_.packed_size - packed_position_;
  if (unused > 0)
    problems_.push_back(
        {Problem::Kind::ambiguous, entry_.name, bytes_after_stream(counted(unused, "stray byte"))});
}

void MemberStream::save(Checkpoint& checkpoint) const {
  if (entry_.method == ZipEntry::deflated) checkpoint.inflater.copy_from(inflater_);
  checkpoint.position = position_;
  checkpoint.packed_position = packed_position_;
}

void MemberStream::restore(const Checkpoint& checkpoint) {
  if (entry_.method == ZipEntry::deflated) inflater_.copy_from(checkpoint.inflater);
  position_ = checkpoint.position;
  packed_position_ = checkpoint.packed_position;
}

std::uint32_t update_crc(std::uint32_t crc, Bytes bytes) {
  return crc32_gzip_refl(crc, bytes.data(), bytes.size());
}

void for_each_chunk(Source& file, const ZipEntry& entry, const std::function<void(Bytes)>& visit) {
  if (!entry.readable) throw Malformed("the member cannot be read");
  Buffer block(std::min<std::uint64_t>(BlockReader::block_size, entry.end - entry.offset));
  BlockReader reader(file, block.span(), entry.end);
  Inflater inflater;
  std::vector<Problem> found_again_by_the_scan;
  MemberStream stream(reader, inflater, entry, found_again_by_the_scan);
  Buffer buffer(std::min(entry.size, limits::mib));
  std::uint32_t crc = 0;
  do {
    const std::span<std::uint8_t> chunk =
        buffer.span().first(std::min<std::uint64_t>(buffer.span().size(), entry.size - stream.position()));
    stream.read(chunk);
    crc = update_crc(crc, chunk);
    visit(chunk);
  } while (stream.position() < entry.size);
  stream.finish(crc);
}

std::string read_member(Source& file, const ZipEntry& entry, std::uint64_t limit) {
  if (entry.readable && entry.size > limit)
    throw LimitExceeded(
        fmt::format("{} is {}, and the limit is {}", entry.name, human_size(entry.size), human_size(limit)));
  std::string content;
  if (entry.readable) content.reserve(entry.size);
  for_each_chunk(file, entry, [&](Bytes chunk) { content += as_text(chunk); });
  return content;
}

}  // namespace wheelaudit::formats
