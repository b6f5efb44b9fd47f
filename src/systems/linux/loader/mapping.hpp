// The checks that a loader makes on a file's headers (glibc's elf/dl-load.c; musl's ldso/dynlink.c). A
// mismatch makes glibc go on to the next place in silence. A refusal ends the load.
#pragma once

#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/loader/refusal.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

// Why glibc passes over a file in its search. musl takes whatever opens.
enum class Mismatch : std::uint8_t { none, word_size, cpu, cpu_abi, other_kernel, newer_kernel };

Mismatch mismatch_of(const File& file, const LoaderTraits& traits);

// How a file comes into a process: as the program, as one of its libraries, or later.
enum class Use : std::uint8_t { run, start_up, dlopen };

// Whether the file's headers are those of a library that the loader takes.
bool can_be_mapped(const File& file, const LoaderTraits& traits, Use use);
std::vector<Refusal> refusals_for(const File& file, const LinuxPlatform& platform, Use use);

// An initialiser, a finaliser or the entry point lies outside the code.
std::optional<Refusal> refuse_stray_call(const formats::ElfFacts& elf, const LoaderTraits& traits, Use use);
// The loader writes to the dynamic section, and its page is mapped read-only.
std::optional<Refusal> refuse_read_only_dynamic(const formats::ElfFacts& elf, const LoaderTraits& traits,
                                                Use use);

}  // namespace wheelaudit::systems
