#include "wheelaudit/formats/gpu/nvidia.hpp"

namespace wheelaudit::formats {

namespace {

// An entry's header has its kind at 0, its version at 2, its own size at 4, the payload's at 8, the minor and
// major of PTX at 24, the architecture at 28, and flags at 40.
constexpr std::uint16_t entry_version = 0x0101;
constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint16_t cubin_entry = 2;
constexpr std::uint16_t lto_entry = 8;
constexpr std::uint16_t group_entry = 0x100;
constexpr std::uint64_t packed_with_zstd = 0x8000;
constexpr std::uint64_t for_one_card = 0x100000;    // sm_90a
constexpr std::uint64_t for_one_family = 0x200000;  // sm_100f

// For a cubin, the minor is the version of its ELF ABI. CUDA 12 uses this one only from Blackwell on.
constexpr std::uint16_t new_cubin_abi = 8;
constexpr std::uint32_t first_blackwell = 100;

void add_image(const ByteView& entry, GpuContainer& container) {
  const std::uint16_t kind = entry.u16(0);
  if (kind != ptx_entry && kind != cubin_entry) {
    (kind == lto_entry ? container.has_lto : container.partly_unreadable) = true;
    return;
  }
  const std::uint64_t flags = entry.u64(40);
  const char* suffix = (flags & for_one_card) != 0 ? "a" : (flags & for_one_family) != 0 ? "f" : "";
  add_unique(container.images,
             {.target = fmt::format("{}_{}{}", kind == ptx_entry ? "compute" : "sm", entry.u32(28), suffix),
              .ptx_isa = kind == ptx_entry ? Version{entry.u16(26), entry.u16(24)} : Version(),
              .zstd = (flags & packed_with_zstd) != 0,
              .is_from_cuda_13 =
                  kind == cubin_entry && entry.u16(24) >= new_cubin_abi && entry.u32(28) < first_blackwell});
}

}  // namespace

std::optional<std::uint64_t> fatbin_body_size(const ByteView& bytes) {
  if (bytes.size() < fatbin_header_size || bytes.text(0, 4) != fatbin_magic || bytes.u16(4) != 1 ||
      bytes.u16(6) != fatbin_header_size ||
      !measure_fatbin_entry(bytes.from(fatbin_header_size), bytes.u64(8)))
    return std::nullopt;
  return bytes.u64(8);
}

std::optional<FatbinEntry> measure_fatbin_entry(const ByteView& bytes, std::uint64_t room) {
  constexpr std::uint64_t largest_header = 1 << 20;
  if (bytes.size() < fatbin_entry_size || bytes.u16(2) != entry_version) return std::nullopt;
  const FatbinEntry entry{bytes.u32(4), bytes.u64(8)};
  if (entry.header_size < 48 || entry.header_size > std::min(room, largest_header) ||
      entry.payload_size > room - entry.header_size)
    return std::nullopt;
  return entry;
}

void read_fatbin_entry(const ByteView& header, GpuContainer& container) {
  if (header.u16(0) != group_entry) {
    add_image(header, container);
    return;
  }
  // A group has its count at 64. A member whose field at 20 is 64 has more after it, with the size at 68.
  ByteView member = header.from(72);
  for (std::uint32_t left = std::min(header.u32(64), 1024U); left > 0; --left) {
    add_image(member, container);
    member = member.from(member.u32(20) == 64 ? 72 + round_up(std::uint64_t{member.u32(68)} + 1, 8)
                                              : fatbin_entry_size);
  }
}

GpuImage read_cubin(const ByteView& head) {
  const std::uint32_t flags = head.u32(48);
  // Up to ABI 7, the lowest byte is the architecture, and bit 11 is the suffix `a`.
  if (head.u8(8) <= 7) return {fmt::format("sm_{}{}", flags & 0xFF, (flags & 0x800) != 0 ? "a" : "")};
  // From ABI 8 it is the second byte, and the suffix shows only in the command line that a note records.
  const std::string plain = fmt::format("sm_{}", flags >> 8 & 0xFF);
  for (const char* suffix : {"a", "f"})
    if (mentions(as_text(head.bytes()), "-arch " + plain + suffix)) return {plain + suffix};
  return {plain};
}

}  // namespace wheelaudit::formats
