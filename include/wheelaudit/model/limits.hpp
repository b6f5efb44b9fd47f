// Limits on inputs, each well above real use. docs/limits.md lists them for users.
#pragma once

#include <cstdint>

namespace wheelaudit::limits {

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = 1024 * kib;
constexpr std::uint64_t gib = 1024 * mib;

constexpr std::uint64_t members = 500'000;
constexpr std::uint64_t central_directory = 128 * mib;
constexpr std::uint64_t unpacked_size = 64 * gib;
// Above this unpacked size, a wheel may not also exceed the compression ratio below.
constexpr std::uint64_t unpacked_size_at_any_ratio = 8 * gib;
constexpr std::uint64_t compression_ratio = 100;
constexpr std::uint64_t metadata_file = 16 * mib;
constexpr std::uint64_t record_file = 128 * mib;
constexpr std::uint64_t metadata_fields = 100'000;
constexpr std::uint64_t tags = 4096;

constexpr std::uint64_t elf_table = 256 * mib;
constexpr std::uint64_t elf_dynamic_entries = 16'384;
constexpr std::uint64_t elf_versions = 2048;
constexpr std::uint64_t elf_version_table = 128 * kib;
constexpr std::uint64_t elf_imports = 1'000'000;
constexpr std::uint64_t elf_import_names = 64 * mib;
constexpr std::uint64_t elf_dynamic_names = 4 * mib;
constexpr std::uint64_t elf_search_path_entries = 4096;
constexpr std::uint64_t elf_note_segments = 256;
constexpr std::uint64_t elf_notes = 16 * mib;
constexpr std::uint64_t library_names = 100'000;  // among the strings of one file

// Python code past these is unknown, and proves nothing.
constexpr std::uint64_t python_source = 8 * mib;
constexpr std::uint64_t python_steps = 500'000;     // imports and loads in one input
constexpr std::uint64_t replay_steps = 50'000'000;  // taken for one input on one platform
constexpr std::uint64_t broken_names = 100;         // that one finding lists

constexpr std::uint64_t profile_file = 32 * mib;
constexpr std::uint64_t configuration_file = mib;
constexpr std::uint64_t results_document = 2 * gib;
constexpr int nesting_depth = 64;

}  // namespace wheelaudit::limits
