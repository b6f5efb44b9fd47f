// Symbol versions are two linked lists. DT_VERNEED has a record for each library, which leads to the versions
// that are needed of it. DT_VERDEF has one for each version that the file defines. Each version has a number,
// and DT_VERSYM gives one to each symbol (Linux Standard Base Core, "Symbol Versioning").
#pragma once

#include "formats/elf/dynamic.hpp"

namespace wheelaudit::formats {

// Follows the links within bounds, and copies the records and their names for LIEF. Throws Malformed or
// LimitExceeded.
VersionTables copy_version_tables(ElfImage& image, const DynamicSection& dynamic, DynamicNames& names);

}  // namespace wheelaudit::formats
