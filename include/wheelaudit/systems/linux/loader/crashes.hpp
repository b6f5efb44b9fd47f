// Damage that no loader checks for: it maps the file, and the process then dies of a signal. Old releases of
// patchelf cause both kinds.
#pragma once

#include "wheelaudit/systems/linux/loader/mapping.hpp"

namespace wheelaudit {

// An initialiser, a finaliser or the entry point lies outside the code.
std::optional<Refusal> refuse_stray_call(const ElfFacts& elf, const LoaderTraits& traits, Use use);
// The loader writes to the dynamic section, and its page is mapped read-only.
std::optional<Refusal> refuse_read_only_dynamic(const ElfFacts& elf, const LoaderTraits& traits, Use use);

}  // namespace wheelaudit
