#pragma once

#include "wheelaudit/archive/block_reader.hpp"
#include "wheelaudit/archive/zip_directory.hpp"

namespace wheelaudit {

// Compares a member's local header, and whatever follows its data, with the central directory. pip trusts
// the directory and uv streams the local records, so any difference lets them install different things.
// Returns the offset of the data, or throws Malformed.
std::uint64_t check_local_records(BlockReader& reader, const ZipEntry& entry, std::vector<Problem>& problems);

}  // namespace wheelaudit
