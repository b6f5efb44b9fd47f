// The checks that a loader makes on a file's headers (glibc's elf/dl-load.c; musl's ldso/dynlink.c).
#pragma once

#include "wheelaudit/elf/facts.hpp"
#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

// Why glibc passes over a file in its search. Empty if it takes it. musl takes whatever opens.
std::string why_skipped(const File& file, const LoaderTraits& traits);

// True if the file's CPU and ABI flags are the platform's.
bool suits_architecture(const ElfFacts& elf, const Architecture& architecture);

enum class Use : std::uint8_t { run, start_up, dlopen };

// Whether the file's headers are those of a library that the loader takes.
bool can_be_mapped(const File& file, const LoaderTraits& traits, Use use);
std::vector<Refusal> refusals_for(const File& file, const Platform& platform, Use use);

// Adds a refusal to each object whose initial-exec TLS finds no room under dlopen.
void refuse_static_tls(Load& load, const LoaderTraits& traits);

}  // namespace wheelaudit
