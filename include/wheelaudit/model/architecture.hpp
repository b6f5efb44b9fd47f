#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline model {

// What ELF, glibc and CPython do on one CPU that has a policy.
struct Architecture {
  std::string_view name;  // as in wheel tags
  std::uint16_t machine;
  bool is_64_bit;
  bool little_endian;
  std::string_view glibc_interpreter;
  std::string_view musl_name;  // as in ld-musl-NAME.so.1
  std::string_view triplet;    // Debian's, which CPython's suffixes also use
  std::uint32_t cache_flags;   // marks this architecture's entries in ld.so.cache
  std::uint32_t largest_page;  // that common kernels use
  bool stack_executable_by_default;
  struct {
    std::uint32_t jump_slot, static_tls, indirect;
    std::uint32_t tls_descriptor;  // 0 where glibc has none
  } relocation;
};

std::span<const Architecture> architectures();
// `x86_64` for `amd64`, and `aarch64` for `arm64`.
std::string_view usual_spelling_of(std::string_view name);
// Takes a tag's spelling or a common other one, such as amd64. Null if it has no policy.
const Architecture* find_architecture(std::string_view name);
const Architecture* find_architecture(std::uint16_t machine, bool is_64_bit, bool little_endian);

}  // namespace wheelaudit::inline model
