#include "wheelaudit/formats/gpu/amd.hpp"

#include <zstd.h>

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/formats/archive/inflater.hpp"

namespace wheelaudit::formats {

namespace {

constexpr size_t table_lookahead = size_t{16} * 1024;
constexpr size_t zstd_block = size_t{128} * 1024;

std::optional<Bundle> read_plain_bundle(const ByteView& bytes) {
  if (bytes.text(0, bundle_magic.size()) != bundle_magic || bytes.u64(24) == 0 || bytes.u64(24) > 256)
    return std::nullopt;
  Bundle bundle;
  ByteView entry = bytes.from(32);
  for (std::uint64_t left = bytes.u64(24); left > 0; --left) {
    const std::string_view id = entry.text(24, entry.u64(16));
    const std::string_view kind = before(id, "-");
    if (kind != "host" && kind != "hip" && kind != "hipv4" && kind != "openmp" && kind != "hcc")
      return std::nullopt;
    bundle.size = std::max(bundle.size, entry.u64(0) + entry.u64(8));
    entry = entry.from(24 + id.size());
    if (kind == "host") continue;
    const size_t target = std::min(id.find("-gfx"), id.find("-amdgcnspirv"));
    if (target == std::string_view::npos)
      bundle.container.partly_unreadable = true;
    else
      add_unique(bundle.container.images, {std::string(id.substr(target + 1))});
  }
  return bundle;
}

// The frame's window is the whole bundle, up to hundreds of megabytes. The table lies in the first
// block, which refers to nothing before it, so that block is decoded under a header with a small window.
size_t unpack_zstd_head(const ByteView& frame, std::span<std::uint8_t> out) {
  // The descriptor gives the header's length (RFC 8878, section 3.1.1.1). Bit 5 leaves out the window's size,
  // the low two bits size the dictionary's id, and the high two the content's size.
  const std::uint8_t descriptor = frame.u8(4);
  const bool single_segment = (descriptor & 0x20) != 0;
  const std::array<size_t, 4> dictionary_bytes{0, 1, 2, 4};
  const std::array<size_t, 4> size_bytes{single_segment ? 1U : 0U, 2, 4, 8};
  const Bytes blocks =
      frame.from((single_segment ? 5 : 6) + dictionary_bytes[descriptor & 3] + size_bytes[descriptor >> 6])
          .bytes();
  // The magic number, a descriptor with no options, and a window of 128 KiB.
  constexpr std::array<std::uint8_t, 6> small_window_header{0x28, 0xB5, 0x2F, 0xFD, 0x00, 0x38};

  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_outBuffer output{out.data(), out.size(), 0};
  for (const Bytes part : {Bytes(small_window_header), blocks}) {
    ZSTD_inBuffer input{part.data(), part.size(), 0};
    if (ZSTD_isError(ZSTD_decompressStream(context.get(), &output, &input)) != 0) break;
  }
  return output.pos;
}

size_t unpack_zlib_head(const ByteView& stream, std::span<std::uint8_t> out) {
  const Bytes deflated = stream.from(2).bytes();
  Inflater inflater;
  inflater.start();
  return inflater.inflate(deflated.first(std::min(deflated.size(), zstd_block)), out, true).given;
}

std::optional<Bundle> read_compressed_bundle(const ByteView& bytes) {
  const std::uint16_t version = bytes.u16(4);
  const ByteView packed = bytes.from(version == 1 ? 20 : version == 2 ? 24 : 32);
  std::vector<std::uint8_t> head(table_lookahead);
  head.resize(bytes.u16(6) == 1 ? unpack_zstd_head(packed, head) : unpack_zlib_head(packed, head));
  std::optional<Bundle> bundle = read_plain_bundle({head, "offload bundle"});
  // Version 1 does not state its packed size.
  if (bundle) bundle->size = version == 1 ? 0 : version == 2 ? bytes.u32(8) : bytes.u64(8);
  return bundle;
}

}  // namespace

size_t bundle_lookahead(const ByteView& head) {
  const std::string_view text = as_text(head.bytes());
  if (text.starts_with(bundle_magic)) return table_lookahead;
  const bool compressed = text.starts_with(compressed_bundle_magic) && text.size() >= 32 &&
                          head.u16(4) >= 1 && head.u16(4) <= 3 && head.u16(6) <= 1;
  return compressed ? zstd_block + 1024 : 0;
}

std::optional<Bundle> read_bundle(const ByteView& bytes) {
  try {
    return bytes.text(0, 4) == compressed_bundle_magic ? read_compressed_bundle(bytes)
                                                       : read_plain_bundle(bytes);
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

std::optional<GpuImage> read_code_object(const ByteView& head) {
  static const std::vector<Row> processors = read_table("amd-processors.tsv");
  // The lowest byte is the processor. In version 3 a feature has one bit, and from version 4 it has two:
  // 0 for unsupported, 1 for either way, 2 for off and 3 for on. Byte 8 is the version less two.
  const std::uint32_t flags = head.u32(48);
  const auto row = std::ranges::find(processors, flags & 0xFF,
                                     [](const Row& each) { return parse_number(each[1], 16).value_or(0); });
  if (row == processors.end()) return std::nullopt;
  const auto feature = [&](std::string_view name, int shift, std::uint32_t version_3_bit) -> std::string {
    if (head.u8(8) < 2) return (flags & version_3_bit) != 0 ? fmt::format(":{}+", name) : "";
    const std::uint32_t setting = flags >> shift & 3;
    return setting < 2 ? "" : fmt::format(":{}{}", name, setting == 3 ? '+' : '-');
  };
  return GpuImage{std::string(row->front()) + feature("sramecc", 10, 0x200) + feature("xnack", 8, 0x100)};
}

}  // namespace wheelaudit::formats
