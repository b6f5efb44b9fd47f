// Where the parts of a Mach-O file lie. A universal file starts with a big-endian list of its slices. A slice
// has a header and then load commands, each with its kind and size. The commands name the libraries, and
// point to the segments and tables (Apple's mach-o/fat.h and mach-o/loader.h).
#pragma once

#include <optional>

#include "wheelaudit/bytes/byte_writer.hpp"
#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

struct FileRange {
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

// Its ranges count from the start of the slice.
struct SliceLayout {
  // Throws Malformed if a command is cut short, or points outside the slice.
  SliceLayout(const ByteView& commands, std::uint64_t slice_size);

  ByteWriter for_decoder{true};  // a header, and the commands that hold names and versions
  std::vector<FileRange> bindings;
  std::optional<FileRange> chained_fixups;
  std::optional<FileRange> exports;
  std::optional<FileRange> signature;
};

}  // namespace wheelaudit
