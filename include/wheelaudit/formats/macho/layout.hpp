// Where the parts of a Mach-O file lie. A universal file starts with a big-endian list of its slices. A slice
// has a header and then load commands, each with its kind and size. The commands name the libraries, and
// point to the segments and tables (Apple's mach-o/fat.h and mach-o/loader.h).
#pragma once

#include "wheelaudit/base/io/byte_writer.hpp"

namespace wheelaudit::formats {

struct FileRange {
  bool operator==(const FileRange&) const = default;

  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct SlicePlace {
  std::string cpu;
  FileRange range;
};

// From the first bytes of a file. Empty if it is no Mach-O file. The ranges are not yet checked.
std::vector<SlicePlace> list_mach_o_slices(Bytes head, std::uint64_t file_size);

constexpr std::uint64_t mach_header_size = 32;  // with 32 bits, the last four belong to the commands

// The size of a slice's header and commands. Empty for what today's dyld would not load: an object file, an
// archive, debug information, or big-endian code.
std::optional<std::uint64_t> size_of_commands(const ByteView& header);

struct MachOSegment {
  static constexpr std::uint32_t readable = 1, writable = 2, executable = 4;

  std::string name;
  std::uint32_t protection = 0;    // as it is first mapped
  bool becomes_read_only = false;  // once dyld has filled in its pointers
};

struct MachOSection {
  // The low byte of its flags. There are more.
  enum class Type : std::uint8_t {
    regular = 0x00,
    strings = 0x02,
    symbol_pointers = 0x06,
    lazy_symbol_pointers = 0x07,
    initialiser_pointers = 0x09,
    initialiser_offsets = 0x16,
  };

  Type type;
  bool is_code;
  std::uint64_t address;
  FileRange range;
  std::uint32_t first_indirect_symbol;
};

// Its ranges count from the start of the slice.
struct SliceLayout {
  // Throws Malformed if a command is cut short, or points outside the slice.
  SliceLayout(const ByteView& commands, std::uint64_t slice_size);

  ByteWriter for_decoder{true};  // a header, and the commands that hold names and versions
  std::vector<FileRange> bindings;
  std::optional<FileRange> chained_fixups;
  std::optional<FileRange> exports;
  std::optional<FileRange> signature;
  FileRange symbols;
  FileRange symbol_names;
  FileRange indirect_symbols;  // the index of the symbol for each pointer of a section
  FileRange function_starts;

  // These are only of a 64-bit slice.
  std::vector<MachOSegment> segments;
  std::vector<MachOSection> sections;  // that the file fills
  FileRange unwind_info;
  std::uint64_t base = 0;  // the address of the header

  std::optional<std::uint64_t> main;  // of a program, from `base`
  int uuid_count = 0;
  int install_name_count = 0;
  bool is_for_shared_cache = false;
};

}  // namespace wheelaudit::formats
