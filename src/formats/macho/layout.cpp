#include "wheelaudit/formats/macho/layout.hpp"

namespace wheelaudit::formats {

namespace {

// A magic number has a twin for 32 bits, which is lower by one.
constexpr std::uint32_t slice_magic_64 = 0xFEEDFACF;
constexpr std::uint32_t universal_magic_64 = 0xCAFEBABF;

constexpr std::uint64_t command_count_field = 16;
constexpr std::uint64_t commands_size_field = 20;

// Without the top bit, which tells an older dyld not to pass over the command.
enum class Command : std::uint8_t {
  segment = 0x01,
  symtab = 0x02,
  dysymtab = 0x0B,
  load_dylib = 0x0C,
  id_dylib = 0x0D,
  load_weak_dylib = 0x18,
  segment_64 = 0x19,
  uuid = 0x1B,
  rpath = 0x1C,
  code_signature = 0x1D,
  segment_split_info = 0x1E,
  reexport_dylib = 0x1F,
  dyld_info = 0x22,
  load_upward_dylib = 0x23,
  version_min_macos = 0x24,
  version_min_ios = 0x25,
  function_starts = 0x26,
  main = 0x28,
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
  if (range.size > 0) require_uncut(range.offset, range.size, slice_size, what);
}

// The command's first field is the offset of a name, which follows the other fields.
void require_name(const ByteView& command, std::uint64_t fields_size) {
  if (command.u32(8) < fields_size) throw Malformed("a load command's name lies among its fields");
  command.c_string(command.u32(8));
}

// A segment's fields take 72 bytes, and each of its sections 80 more.
void note_segment(const ByteView& command, std::uint64_t slice_size, SliceLayout& layout) {
  constexpr std::uint32_t read_only_flag = 0x10;
  constexpr std::uint32_t only_instructions = 0x80000000;
  require_in_slice({command.u64(40), command.u64(48)}, slice_size, "a segment");
  const std::string_view name = before(command.text(8, 16), std::string_view("\0", 1));
  layout.segments.push_back({std::string(name), command.u32(60), (command.u32(68) & read_only_flag) != 0});
  if (name == "__TEXT") layout.base = command.u64(24);
  if (name == "__DWARF") return;
  for (std::uint64_t at = 72;
       at + 80 <= command.size() && layout.sections.size() < limits::code_program_headers; at += 80) {
    const FileRange range{command.u32(at + 48), command.u64(at + 40)};
    if (range.offset == 0 || range.size == 0 || !lies_within(range.offset, range.size, slice_size)) continue;
    if (command.text(at, 16).starts_with("__unwind_info")) layout.unwind_info = range;
    layout.sections.push_back({static_cast<MachOSection::Type>(command.u8(at + 64)),
                               (command.u32(at + 64) & only_instructions) != 0, command.u64(at + 32), range,
                               command.u32(at + 68)});
  }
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
      note_segment(command, slice_size, layout);
      return false;
    case symtab:
      layout.symbols = {command.u32(8), std::uint64_t{16} * command.u32(12)};
      layout.symbol_names = {command.u32(16), command.u32(20)};
      return false;
    case dysymtab:
      layout.indirect_symbols = {command.u32(56), std::uint64_t{4} * command.u32(60)};
      return false;
    case function_starts:
      layout.function_starts = {command.u32(8), command.u32(12)};
      return false;
    case main:
      layout.main = command.u64(8);
      return false;
    case uuid:
      ++layout.uuid_count;
      return false;
    case segment_split_info:
      layout.is_for_shared_cache = command.u32(12) > 0;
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
    case id_dylib:
      ++layout.install_name_count;
      [[fallthrough]];
    case load_dylib:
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

}  // namespace wheelaudit::formats
