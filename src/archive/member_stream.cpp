#include "wheelaudit/archive/member_stream.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include "wheelaudit/archive/damage.hpp"
#include "wheelaudit/archive/local_header.hpp"
#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/limits.hpp"
#include "wheelaudit/model/phrases.hpp"

namespace wheelaudit {

InflateState::InflateState() : memory_(sizeof(inflate_state)) {}

inflate_state& InflateState::get() { return *reinterpret_cast<inflate_state*>(memory_.span().data()); }

MemberStream::MemberStream(BlockReader& reader, InflateState& state, const ZipEntry& entry,
                           std::vector<Problem>& problems)
    : reader_(reader),
      state_(state.get()),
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
  isal_inflate_init(&state_);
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

// libdeflate is a fifth faster than ISA-L, but cannot stream. Anything irregular is left for ISA-L to
// diagnose.
bool MemberStream::inflate_at_once(std::span<std::uint8_t> out) {
  thread_local const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor || entry_.method != ZipEntry::deflated || entry_.packed_size > reader_.capacity())
    return false;
  const Bytes packed = reader_.at(data_offset_, entry_.packed_size);
  size_t used = 0;
  return packed.size() >= entry_.packed_size &&
         libdeflate_deflate_decompress_ex(decompressor.get(), packed.data(), entry_.packed_size, out.data(),
                                          out.size(), &used, nullptr) == LIBDEFLATE_SUCCESS &&
         used == entry_.packed_size;
}

size_t MemberStream::inflate(std::span<std::uint8_t> out) {
  state_.next_out = out.data();
  state_.avail_out = static_cast<std::uint32_t>(out.size());
  while (state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
    const std::span<std::uint8_t> input = reader_.at(data_offset_ + packed_position_, 1);
    const auto offered = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(input.size(), entry_.packed_size - packed_position_));
    const std::uint32_t room = state_.avail_out;
    state_.next_in = input.data();
    state_.avail_in = offered;
    const int status = isal_inflate(&state_);
    packed_position_ += offered - state_.avail_in;
    if (status != ISAL_DECOMP_OK) fail("its compressed data is damaged");
    const bool stuck = state_.avail_in == offered && state_.avail_out == room;
    if (stuck && state_.block_state != ISAL_BLOCK_FINISH) fail("its compressed data stops early");
  }
  return out.size() - state_.avail_out;
}

void MemberStream::read(std::span<std::uint8_t> out) {
  if (!out.empty() && out.size() == entry_.size && inflate_at_once(out)) {
    inflated_at_once_ = true;
    position_ = entry_.size;
    return;
  }
  while (!out.empty()) {
    size_t got = 0;
    if (entry_.method == ZipEntry::stored) {
      const Bytes held = reader_.at(data_offset_ + position_, 1);
      got = std::min(held.size(), out.size());
      std::ranges::copy(held.first(got), out.begin());
    } else {
      got = inflate(out.first(std::min<size_t>(out.size(), limits::gib)));
    }
    if (got == 0)
      fail(fmt::format("it unpacks to {} bytes, not the {} that it claims", position_, entry_.size));
    position_ += got;
    out = out.subspan(got);
  }
}

void MemberStream::finish(std::uint32_t crc) {
  const bool deflated = entry_.method == ZipEntry::deflated;
  const bool streamed = deflated && entry_.packed_size > 0 && !inflated_at_once_;
  std::array<std::uint8_t, 1> surplus{};
  if (streamed && inflate(surplus) > 0)
    fail(fmt::format("it unpacks to more than the {} bytes that it claims", entry_.size));
  if (crc != entry_.crc)
    fail(fmt::format("its CRC-32 is {:08x}, but the archive says {:08x}", crc, entry_.crc));
  if (deflated && entry_.packed_size == 0 && !entry_.is_folder())
    problems_.push_back({Problem::Kind::ambiguous, entry_.name,
                         "it is marked as deflated but has no data, which uv refuses",
                         "write the wheel again with another zip library"});
  if (!streamed) return;
  const std::uint64_t unused =
      entry_.packed_size - packed_position_ + static_cast<std::uint64_t>(state_.read_in_length) / 8;
  if (unused > 0)
    problems_.push_back(
        {Problem::Kind::ambiguous, entry_.name,
         fmt::format("{} follow its compressed data, which uv refuses", counted(unused, "stray byte")),
         std::string(download_again)});
}

void MemberStream::save(Checkpoint& checkpoint) {
  *checkpoint.state = state_;
  checkpoint.position = position_;
  checkpoint.packed_position = packed_position_;
}

void MemberStream::restore(Checkpoint& checkpoint) {
  state_ = *checkpoint.state;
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
  InflateState state;
  std::vector<Problem> found_again_by_the_scan;
  MemberStream stream(reader, state, entry, found_again_by_the_scan);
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

}  // namespace wheelaudit
