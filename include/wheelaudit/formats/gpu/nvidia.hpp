// A fat binary is a short header and a run of entries, each a header and a payload. A payload is a cubin,
// which is machine code for one kind of card, or PTX, which the driver compiles. A group is an entry that
// holds the headers of several. A loose cubin is an ELF file with its target in e_flags.
//
// NVIDIA does not document the layout. It was read off the output of CUDA 11.8 to 13.5, and the tests compare
// the result with cuobjdump's.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/model/gpu_code.hpp"

namespace wheelaudit::formats {

constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
constexpr size_t fatbin_header_size = 16;
constexpr size_t fatbin_entry_size = 64;

// The size of a container's entries, if `bytes` starts with one. It looks at the first entry too,
// because the header alone also occurs in machine code.
std::optional<std::uint64_t> fatbin_body_size(const ByteView& bytes);

struct FatbinEntry {
  std::uint64_t header_size;
  std::uint64_t payload_size;
};
// Empty unless `bytes` starts with an entry that fits in `room`.
std::optional<FatbinEntry> measure_fatbin_entry(const ByteView& bytes, std::uint64_t room);
// Adds the images of one entry, given its whole header. Throws Malformed.
void read_fatbin_entry(const ByteView& header, GpuContainer& container);

// The target of a loose cubin, given its first bytes.
GpuImage read_cubin(const ByteView& head);

}  // namespace wheelaudit::formats
