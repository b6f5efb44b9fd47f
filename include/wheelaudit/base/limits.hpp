// Limits on inputs, each well above real use. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wheelaudit::inline base::limits {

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
constexpr std::uint64_t findings = 100'000;  // of one rule, for one input on one platform

// Linux takes no longer name, and no path of this length.
constexpr std::uint64_t file_name = 255;
constexpr std::uint64_t path = 4096;

constexpr std::uint64_t sdist_unpacked_size = 4 * gib;
constexpr std::uint64_t sdist_names = 128 * mib;  // of all members and their links
// A description past these is not checked.
constexpr std::uint64_t description = 2 * mib;
constexpr int description_seconds = 60;

constexpr std::uint64_t elf_table = 256 * mib;
constexpr std::uint64_t elf_dynamic_entries = 16'384;
constexpr std::uint64_t elf_versions = 2048;
constexpr std::uint64_t elf_version_table = 128 * kib;
constexpr std::uint64_t elf_imports = 1'000'000;
constexpr std::uint64_t elf_import_names = 64 * mib;
constexpr std::uint64_t elf_dynamic_names = 4 * mib;
constexpr std::uint64_t elf_search_path_entries = 4096;
constexpr std::uint64_t elf_hash_chain = 4096;
constexpr std::uint64_t elf_note_segments = 256;
constexpr std::uint64_t elf_notes = 16 * mib;

// Mach-O, PE and WebAssembly.
constexpr std::uint64_t link_table = 128 * mib;
constexpr std::uint64_t link_libraries = 4096;
constexpr std::uint64_t link_symbols = 1'000'000;
constexpr std::uint64_t link_names = 64 * mib;
constexpr std::uint64_t pe_sections = 256;
constexpr std::uint64_t pe_imports = 16 * mib;
constexpr std::uint64_t wasm_sections = 1024;

constexpr std::uint64_t library_names = 100'000;  // among the strings of one file

// The work of a loader on one platform. Larger binaries allow more.
constexpr std::uint64_t lookups = 2'000'000;
constexpr std::uint64_t bytes_for_a_lookup = 64;
constexpr std::uint64_t symbols_in_a_lookup = 16;        // each sought in one file
constexpr std::uint64_t supply_comparisons = 4'000'000;  // of an absent library with a requirement
constexpr std::uint64_t flat_searches = 32'000'000;  // of a Mach-O file, for a symbol that names no library
constexpr std::uint64_t extras = 1000;               // that are asked of one project
constexpr std::uint64_t places_shown = 100;          // of those that were tried for one library

// Machine code. Past these the search stops, and what it has not seen proves nothing.
constexpr std::uint64_t member_head = 4 * mib;  // it stays in memory, so any part of it is cheap to read
constexpr std::uint64_t code_far_reads = 1;     // of 128 KiB each, past the head
constexpr std::uint64_t code_far_reads_for_atomics = 48;
constexpr std::uint64_t code_searched_far =
    48 * mib;  // a larger file's checkpoints are too far apart for those
constexpr std::uint64_t code_program_headers = 256;
constexpr std::uint64_t code_sections = 1024;
constexpr std::uint64_t code_segments = 16;
constexpr std::uint64_t code_windows = 512;  // of 2 KiB each, kept of a larger file
constexpr std::uint64_t code_functions = 200'000;
constexpr std::uint64_t code_short_sample = 1200;  // instructions, if none of them needs an extension
constexpr std::uint64_t code_sample = 30'000;
constexpr std::uint64_t code_sampled_choices = 128;         // functions that take an old form or a new one
constexpr std::uint64_t code_steps_at_start = 30'000;       // instructions
constexpr std::uint64_t code_steps_to_explain = 1'000'000;  // more, once the way is blocked
constexpr int code_call_depth = 48;
constexpr std::uint64_t named_in_scan = 64 * mib;  // of a larger file, only exported functions are named
constexpr std::uint64_t binaries_followed_for_cpu = 64 * mib;

// Blame.
constexpr std::uint64_t blamed_bytes = 32 * mib;  // of an input's binaries together, without --blame
constexpr std::uint64_t calls_of_a_symbol = 64;
constexpr std::uint64_t blamed_symbols = 1000;  // of one binary
constexpr std::uint64_t debug_information = 512 * mib;
constexpr std::uint64_t debug_rows = 100'000'000;

// Python code past these is unknown, and proves nothing.
constexpr std::uint64_t python_source = 8 * mib;
constexpr std::uint64_t python_steps = 500'000;  // imports and loads in one input
// Without --upload, all imports of a lone wheel are walked if it has no more Python than one of these allows.
constexpr std::uint64_t python_always_walked = 128 * kib;
constexpr std::uint64_t bytes_per_python_walked = 500;
constexpr std::uint64_t python_paths_listed = 5'000'000;
constexpr std::uint64_t bytes_searched_again = 4 * gib;  // for names that code may define or load
constexpr std::uint64_t replay_steps = 50'000'000;       // taken for one input on one platform
constexpr std::uint64_t demands_weighed = 256;           // on one project, for a cure
constexpr std::uint64_t broken_names = 100;              // that one finding lists

constexpr unsigned large_files_at_once = 10;  // that are being scanned, with up to 16 MiB of buffers each
constexpr std::uint64_t wheel_bytes_at_once =
    192 * mib;  // that are being audited. None counts for over a third

// The files of a stack may rule one another out for this many rounds, or until this many have been picked.
constexpr std::size_t picking_rounds = 32;
constexpr std::size_t picks = 250'000;
constexpr std::size_t releases_given_up = 256;
constexpr std::size_t conflict_items = 256;
constexpr std::size_t rivals = 1000;     // loads under one contested name, which are compared in pairs
constexpr std::size_t clashes_told = 8;  // of one binary and one library's name

// The network, and what names files on it.
constexpr std::uint64_t download = 16 * gib;
constexpr std::uint64_t index_page = 64 * mib;  // after it is unpacked
constexpr std::uint64_t lock_file = 32 * mib;   // or a requirements file
constexpr std::uint64_t requirements_files = 256;
constexpr std::uint64_t pins_of_a_project = 256;
constexpr std::uint64_t pinned_tags = 512;  // different Pythons, or platforms, among the wheels of pins
constexpr int redirects = 20;
constexpr int retry_after_seconds = 60;
constexpr unsigned stalls = 2;  // of one request
constexpr int downloads_at_once = 6;
constexpr std::uint64_t packed_python_kept = 32 * mib;  // of one remote wheel
constexpr unsigned pages_at_once = 6;
constexpr std::uint64_t releases_tried = 24;  // of one project, in one search of `constrain`

constexpr std::uint64_t cache_size = gib;  // without --cache-size
constexpr std::uint64_t cache_entry = 64 * mib;

constexpr std::uint64_t profile_file = 32 * mib;
constexpr std::uint64_t configuration_file = mib;
constexpr std::uint64_t results_document = 2 * gib;
constexpr int nesting_depth = 64;

}  // namespace wheelaudit::inline base::limits
