// ldconfig lists the libraries of the system's folders in /etc/ld.so.cache. After a header of 48 bytes, each
// entry has 24: flags for its ABI, the offsets of its name and its path, a spare word, and the capabilities
// that it asks of the CPU (glibc's sysdeps/generic/dl-cache.h). Before glibc 2.32, a table in an older format
// comes first, with a header of 16 bytes and only the first three fields. It counts only where it stands
// alone.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::systems {

using LibraryCache = std::map<std::string, Strings>;

// The paths for each name, best first. A damaged cache is empty, as it is to the loader. Entries under
// glibc-hwcaps count if `subfolders` has theirs.
LibraryCache parse_ld_cache(Bytes bytes, const Architecture& architecture, const Strings& subfolders);

}  // namespace wheelaudit::systems
