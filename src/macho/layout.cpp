#include "wheelaudit/macho/layout.hpp"

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/limits.hpp"

namespace wheelaudit {

namespace {

// A magic number has a twin for 32 bits, which is lower by one.
constexpr std::uint32_t slice_magic_64 = 0xFEEDFACF;
constexpr std::uint32_t universal_magic_64 = 0xCAFEBABF;

constexpr std::uint64_t command_count_field = 16;
constexpr std::uint64_t commands_size_field = 20;

// Without the top bit, which tells an older dyld not to pass over the command.
enum class Command : std::uint8_t {
  segment = 0x01,
  load_dylib = 0x0C,
  id_dylib = 0x0D,
  load_weak_dylib = 0x18,
  segment_64 = 0x19,
  rpath = 0x1C,
  code_signature = 0x1D,
  reexport_dylib = 0x1F,
  dyld_info = 0x22,
  load_upward_dylib = 0x23,
  version_min_macos = 0x24,
  version_min_ios = 0x25,
  build_version = 0x32,
  exports_trie = 0x33,
  chained_fixups = 0x34,
};

// Bit 24 of a type marks a 64-bit CPU. The top byte of a subtype holds flags.
std::string cpu_name(std::uint32_t type, std::uint32_t subtype) {
  switch (type) {
    case 7:
      return "i386";
    case 0x01000007:
      return (subtype & 0xFFFFFF) == 8 ? "x86_64h" : "x86_64";
    case 0x0100000C:
      return (subtype & 0xFFFFFF) == 2 ? "arm64e" : "arm64";
    case 18:
      return "ppc";
    case 0x01000012:
      return "ppc64";
    default:
      return fmt::format("CPU type {:#x}", type);
  }
}

std::uint64_t header_size_of(const ByteView& header) {
  return header.u32(0) == slice_magic_64 ? mach_header_size : mach_header_size - 4;
}

std::vector<SlicePlace> list_universal(const ByteView& header) {
  // A Java class has the same magic, followed by a version of 45 or more.
  constexpr std::uint32_t most_slices = 20;
  const bool is_wide = header.u32(0) == universal_magic_64;
  const std::uint64_t entry_size = is_wide ? 32 : 20;
  std::vector<SlicePlace> slices;
  if (header.u32(4) > most_slices || header.size() < 8 + header.u32(4) * entry_size) return slices;
  for (std::uint32_t i = 0; i < header.u32(4); ++i) {
    const ByteView entry = header.from(8 + i * entry_size);
    slices.push_back({cpu_name(entry.u32(0), entry.u32(4)), is_wide
                                                                ? FileRange{entry.u64(8), entry.u64(16)}
                                                                : FileRange{entry.u32(8), entry.u32(12)}});
  }
  return slices;
}

void require_in_slice(FileRange range, std::uint64_t slice_size, std::string_view what) {
  if (range.size > 0 && (range.offset > slice_size || range.size > slice_size - range.offset))
    throw Malformed(fmt::format("it is cut short: it has {} bytes, but {} ends at {}", slice_size, what,
                                range.offset + range.size));
}

// The command's first field is the offset of a name, which follows the other fields.
void require_name(const ByteView& command, std::uint64_t fields_size) {
  if (command.u32(8) < fields_size) throw Malformed("a load command's name lies among its fields");
  command.c_string(command.u32(8));
}

// False if the decoder has no use for the command.
bool note_command(const ByteView& command, std::uint64_t slice_size, SliceLayout& layout) {
  const auto table_at = [&](std::uint64_t field, std::string_view what) {
    const FileRange range{command.u32(field), command.u32(field + 4)};
    require_in_slice(range, slice_size, what);
    return range.size > 0 ? range : FileRange();
  };
  const std::uint32_t kind = command.u32(0) & 0x7FFFFFFF;
  if (kind > UINT8_MAX) return false;
  switch (static_cast<Command>(kind)) {
    using enum Command;
    case segment:
      table_at(32, "a segment");
      return false;
    case segment_64:
      require_in_slice({command.u64(40), command.u64(48)}, slice_size, "a segment");
      return false;
    case dyld_info:
      layout.bindings = {table_at(16, "the table of imports"), table_at(32, "the table of lazy imports")};
      layout.exports = table_at(40, "the export trie");
      return false;
    case chained_fixups:
      layout.chained_fixups = table_at(8, "the table of imports");
      return false;
    case exports_trie:
      layout.exports = table_at(8, "the export trie");
      return false;
    case code_signature:
      layout.signature = table_at(8, "the signature");
      return false;
    case load_dylib:
    case id_dylib:
    case load_weak_dylib:
    case reexport_dylib:
    case load_upward_dylib:
      require_name(command, 24);
      return true;
    case rpath:
      require_name(command, 12);
      return true;
    case version_min_macos:
    case version_min_ios:
      command.slice(0, 16);
      return true;
    case build_version:
      command.slice(24, std::uint64_t{8} * command.u32(20));  // the tools that made the file
      return true;
  }
  return false;
}

}  // namespace

std::vector<SlicePlace> list_mach_o_slices(Bytes head, std::uint64_t file_size) {
  if (head.size() < 8) return {};
  const ByteView big(head, "header", false);
  for (const ByteView& view : {ByteView(head, "header"), big})
    if ((view.u32(0) | 1) == slice_magic_64)
      return {{cpu_name(view.u32(4), head.size() < 12 ? 0 : view.u32(8)), {0, file_size}}};
  return (big.u32(0) | 1) == universal_magic_64 ? list_universal(big) : std::vector<SlicePlace>();
}

std::optional<std::uint64_t> size_of_commands(const ByteView& header) {
  constexpr std::array loadable_types{2U, 6U, 8U};  // MH_EXECUTE, MH_DYLIB and MH_BUNDLE
  if (header.text(0, 8) == "!<arch>\n" || (__builtin_bswap32(header.u32(0)) | 1) == slice_magic_64)
    return std::nullopt;
  if ((header.u32(0) | 1) != slice_magic_64) throw Malformed("a slice does not start as a Mach-O file");
  if (!contains(loadable_types, header.u32(12))) return std::nullopt;
  return header_size_of(header) + header.u32(commands_size_field);
}

SliceLayout::SliceLayout(const ByteView& commands, std::uint64_t slice_size) {
  const std::uint64_t header_size = header_size_of(commands);
  for_decoder.append(commands.slice(0, header_size).bytes());
  std::uint64_t kept = 0;
  ByteView rest = commands.from(header_size);
  for (std::uint32_t left = commands.u32(command_count_field); left > 0; --left) {
    const ByteView command = rest.slice(0, rest.u32(4));
    if (command.size() < 8) throw Malformed("a load command is shorter than its own header");
    if (note_command(command, slice_size, *this)) {
      for_decoder.append(command.bytes());
      if (++kept > limits::link_libraries)
        throw LimitExceeded(
            fmt::format("it names more than {} libraries and run paths", limits::link_libraries));
    }
    rest = rest.from(command.size());
  }
  for_decoder.overwrite(command_count_field, kept, 4);
  for_decoder.overwrite(commands_size_field, for_decoder.size() - header_size, 4);
}

}  // namespace wheelaudit
