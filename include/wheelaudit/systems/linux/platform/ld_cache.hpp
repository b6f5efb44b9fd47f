#pragma once

#include <map>

#include "wheelaudit/bytes/byte_view.hpp"
#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

using LibraryCache = std::map<std::string, Strings>;

// The paths that /etc/ld.so.cache gives for each name, best first (glibc's sysdeps/generic/dl-cache.h).
// A damaged cache is empty, as it is to the loader. Entries under glibc-hwcaps count if `subfolders` has
// theirs.
LibraryCache parse_ld_cache(Bytes bytes, const Architecture& architecture, const Strings& subfolders);

}  // namespace wheelaudit
