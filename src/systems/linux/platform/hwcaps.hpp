// In each folder of a search, glibc first tries subfolders with builds for the CPU that it runs on:
// glibc-hwcaps/x86-64-v3 and the like from 2.33 on, and `tls` and the CPU's own name up to 2.36
// (elf/dl-hwcaps.c). A tag, a distribution or an image names no CPU, so it has to be checked for each.
#pragma once

#include "wheelaudit/systems/linux/platform/platform.hpp"
#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

// What glibc 2.26 and later call an Intel CPU of level v3, in place of x86_64.
constexpr std::string_view intel_platform = "haswell";

// Empty for a loader that has dropped them.
Strings legacy_subfolders(const LoaderTraits& traits);
// All that the loader tries on a CPU of that x86-64 level, best first.
Strings subfolders_on_level(const LoaderTraits& traits, int level);
// The x86-64 level that a CPU must have for the loader to pick this file. 1 outside glibc-hwcaps.
int level_of_folder(std::string_view path);
// The level of the CPU on which the loader tries these subfolders, best first.
int level_of_best(const Strings& subfolders);

}  // namespace wheelaudit::systems
