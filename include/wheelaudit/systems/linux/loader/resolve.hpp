// A model of the dynamic loaders of glibc and musl (ld.so(8); glibc's elf/dl-open.c; musl's ldso/dynlink.c).
// A program starts a process of its own, and any other entry point is opened into a Python.
//
// Each load takes the steps of a real one: process.hpp maps a file and its libraries, search.hpp finds each
// library, mapping.hpp checks it, and binding.hpp looks up versions and symbols.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/loader.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

std::unique_ptr<analysis::Loader> make_linux_loader(const analysis::Installation& installation,
                                                    const LinuxPlatform& platform);

// Loads each entry point by itself, and looks up no symbols or versions.
std::unique_ptr<LinuxLoadGraph> resolve(const analysis::Installation& installation,
                                        const LinuxPlatform& platform,
                                        const analysis::NativeEntryPoints& entry_points);

}  // namespace wheelaudit::systems
