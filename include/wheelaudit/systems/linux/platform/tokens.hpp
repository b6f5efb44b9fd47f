// The loader replaces $ORIGIN, $LIB and $PLATFORM, with or without braces, in search paths, in the library
// path and in the names of libraries (glibc's elf/dl-load.c). musl knows only $ORIGIN, in search paths.
#pragma once

#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

// Empty if the result depends on the machine and that is unknown.
std::optional<std::string> expand_tokens(std::string_view text, std::string_view origin,
                                         const LoaderTraits& traits);
bool starts_at_origin(std::string_view entry);

// The entry of a search path that leads from a file to a folder.
std::string origin_entry(std::string_view from_file, std::string_view folder);

}  // namespace wheelaudit::systems
