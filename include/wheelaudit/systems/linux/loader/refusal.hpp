// Why the loader will not map a file that it found, or crashes on it. rules/refusal_text.cpp has the words.
#pragma once

#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::systems {

struct Refusal {
  enum class Cause : std::uint8_t {
    // The file is not sound.
    damaged,
    damaged_in_archive,
    not_elf,
    stray_call,
    dynamic_on_read_only_page,
    // Its headers are not those of a library for this loader.
    other_byte_order,
    other_cpu,
    object_file,
    no_dynamic_section,
    no_hash_table,
    other_os_abi,
    newer_abi_version,
    header_padding,
    other_elf_version,
    program,
    position_independent_program,
    no_dlopen,
    // It asks for what this loader or machine lacks.
    unknown_relocation,
    ifunc,
    relr_ignored,
    relr_unmarked,
    dynamic_marked_read_only,
    other_kernel,
    newer_kernel,
    executable_stack,
    isa_level,
    // A segment's address and offset differ by no whole number of pages, its alignment is too small, or both.
    segment_shifted,
    segment_underaligned,
    segment_shifted_and_underaligned,
    segment_breaks_own_alignment,
    dynamic_covered_by_large_page,
    // Its initial-exec TLS finds no room under dlopen.
    tls_unsupported,
    tls_too_large,
    tls_overaligned,
  };

  Cause cause;
  bool certain = true;  // false if only some of the platform's machines refuse it
  const formats::StrayCall* call = nullptr;
  std::uint64_t tls_used = 0;  // by this file and those before it
};

}  // namespace wheelaudit::systems
