// Damage that no loader checks for: it maps the file, and the process then dies of a signal. Old releases of
// patchelf cause both kinds.
#pragma once

#include "systems/linux/loader/mapping.hpp"

namespace wheelaudit::systems {

// An initialiser, a finaliser or the entry point lies outside the code.
std::optional<Refusal> refuse_stray_call(const formats::ElfFacts& elf, const LoaderTraits& traits, Use use);
// The loader writes to the dynamic section, and its page is mapped read-only.
std::optional<Refusal> refuse_read_only_dynamic(const formats::ElfFacts& elf, const LoaderTraits& traits,
                                                Use use);

}  // namespace wheelaudit::systems
