// An offload bundle is a magic string, a count, and for each entry its offset, its size and an id such as
// `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. A compressed bundle is a short header, and then a plain one in
// zlib or zstd (LLVM's "Clang Offload Bundler"). A loose code object is an ELF file with its target in
// e_flags (LLVM's "User Guide for AMDGPU Backend").
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/model/gpu_code.hpp"

namespace wheelaudit::formats {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";

struct Bundle {
  GpuContainer container{.vendor = GpuContainer::Vendor::amd};
  std::uint64_t size = 0;  // how far a scan may skip
};

// How many bytes read_bundle needs, or 0 if `head` starts no bundle.
size_t bundle_lookahead(const ByteView& head);
// Reads the table of a plain or compressed bundle. Empty if it only looked like one.
std::optional<Bundle> read_bundle(const ByteView& bytes);

// The target of a loose code object, given its ELF header. Empty if the processor is unknown.
std::optional<GpuImage> read_code_object(const ByteView& head);

}  // namespace wheelaudit::formats
