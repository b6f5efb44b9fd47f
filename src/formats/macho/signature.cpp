#include "wheelaudit/formats/macho/signature.hpp"

namespace wheelaudit::formats {

namespace {

constexpr std::uint64_t small_page = 4 * limits::kib;
constexpr std::uint64_t large_page = 16 * limits::kib;

struct CodeDirectory {
  PageHasher::Scheme scheme;
  std::uint64_t hash_size;
  ByteView hashes;
};

CodeDirectory read_code_directory(const ByteView& blob) {
  // By the number of the hash type, from 1: the algorithm, and how many of its bytes are kept.
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 4> types{
      {{"sha1", 20}, {"sha256", 32}, {"sha256", 20}, {"sha384", 48}}};
  constexpr std::uint32_t magic = 0xFADE0C02;
  const size_t type = blob.u8(37);
  const unsigned page_bits = blob.u8(39);
  if (blob.u32(0) != magic || type < 1 || type > types.size() || blob.u8(36) != types.at(type - 1).second ||
      page_bits < 12 || page_bits > 16)
    throw Malformed("not a code directory");
  const auto [algorithm, hash_size] = types.at(type - 1);
  const PageHasher::Scheme scheme{algorithm, std::uint64_t{1} << page_bits, blob.u32(32)};
  if (blob.u32(28) != round_up(scheme.limit, scheme.page_size) / scheme.page_size)
    throw Malformed("not one hash for each page");
  return {scheme, hash_size, blob.slice(blob.u32(16), hash_size * blob.u32(28))};
}

// The kernel uses the one with the strongest hash.
CodeDirectory best_code_directory(Bytes signature) {
  constexpr std::uint32_t magic = 0xFADE0CC0;
  constexpr std::uint32_t first_alternate_slot = 0x1000;
  constexpr std::uint32_t alternate_slots = 5;
  const ByteView index(signature, "signature", false);
  if (index.u32(0) != magic) throw Malformed("not a signature");
  const auto strength = [](const CodeDirectory& each) {
    return std::pair(each.hash_size, each.scheme.algorithm);
  };
  std::optional<CodeDirectory> best;
  for (std::uint64_t entry = 0; entry < index.u32(8); ++entry) {
    const std::uint32_t slot = index.u32(12 + 8 * entry);
    if (slot != 0 && slot - first_alternate_slot >= alternate_slots) continue;
    const CodeDirectory directory = read_code_directory(index.from(index.u32(16 + 8 * entry)));
    if (!best || strength(directory) > strength(*best)) best = directory;
  }
  if (!best) throw Malformed("no code directory");
  return *best;
}

PageHasher hash_pages(Source& file, const FileRange& slice, const PageHasher::Scheme& scheme) {
  PageHasher hasher(scheme);
  if (const Bytes head = file.in_memory(); slice.offset + scheme.limit <= head.size())
    hasher.feed(head.subspan(slice.offset));
  else
    for (std::uint64_t at = 0; at < scheme.limit; at += limits::mib)
      hasher.feed(file.read(slice.offset + at, std::min(limits::mib, scheme.limit - at), "a page").bytes());
  return hasher;
}

CodeSignature compare_pages(const CodeDirectory& directory, const PageHasher& actual) {
  const std::uint64_t size = directory.hash_size;
  for (std::uint64_t page = 0; page < actual.hashes().size(); ++page)
    if (!actual.hashes()[page].starts_with(directory.hashes.text(page * size, size)))
      return {CodeSignature::State::stale, page};
  return {CodeSignature::State::sound};
}

}  // namespace

void PageHasher::feed(Bytes bytes) {
  while (!bytes.empty() && position_ < scheme_.limit) {
    const std::uint64_t page_end = std::min(round_up(position_ + 1, scheme_.page_size), scheme_.limit);
    const size_t count = std::min<std::uint64_t>(bytes.size(), page_end - position_);
    page_.update(bytes.first(count));
    bytes = bytes.subspan(count);
    position_ += count;
    if (position_ < page_end) return;
    hashes_.push_back(page_.finish());
    page_ = Digest(scheme_.algorithm);
  }
}

void EarlyPageHashes::feed(Bytes chunk) {
  if (!std::exchange(has_started_, true) && file_size_ > limits::member_head)
    for (const SlicePlace& place : list_mach_o_slices(chunk, file_size_))
      if (place.cpu == "arm64") slice_.emplace(place.range);
  const Bytes bytes = slice_ ? slice_->take(chunk) : Bytes();
  if (bytes.empty() || !slice_->layout().signature) return;
  if (!hasher_) {
    // Linkers sign small pages, and a recent codesign large ones. The size of the signature tells which.
    const FileRange& signature = *slice_->layout().signature;
    const bool has_room_for_small = signature.size >= signature.offset / small_page * 32;
    hasher_.emplace(
        PageHasher::Scheme{"sha256", has_room_for_small ? small_page : large_page, signature.offset});
  }
  hasher_->feed(bytes);
}

const PageHasher* EarlyPageHashes::of(const FileRange& slice, const PageHasher::Scheme& scheme) const {
  return hasher_ && slice_->range().offset == slice.offset && hasher_->scheme() == scheme ? &*hasher_
                                                                                          : nullptr;
}

CodeSignature check_signature(Source& file, const FileRange& slice, Bytes blob, std::uint64_t signed_size,
                              const EarlyPageHashes& early) {
  std::optional<CodeDirectory> directory;
  try {
    directory = best_code_directory(blob);
  } catch (const Malformed&) {
    return {CodeSignature::State::unreadable};
  }
  if (directory->scheme.limit < signed_size) return {CodeSignature::State::too_short};
  if (directory->scheme.limit > slice.size) return {CodeSignature::State::unreadable};
  if (const PageHasher* made = early.of(slice, directory->scheme)) return compare_pages(*directory, *made);
  return compare_pages(*directory, hash_pages(file, slice, directory->scheme));
}

}  // namespace wheelaudit::formats
