// Each member's data follows a local header, which repeats its record in the central directory. A writer that
// cannot seek puts the sizes and the CRC-32 in a descriptor after the data (PKWARE's APPNOTE, sections 4.3.7
// and 4.3.9).
#pragma once

#include "wheelaudit/formats/archive/block_reader.hpp"
#include "wheelaudit/formats/archive/zip_directory.hpp"

namespace wheelaudit::formats {

// Compares a member's local header, and whatever follows its data, with the central directory. pip trusts
// the directory and uv streams the local records, so any difference lets them install different things.
// Returns the offset of the data, or throws Malformed.
std::uint64_t check_local_records(BlockReader& reader, const ZipEntry& entry, std::vector<Problem>& problems);

}  // namespace wheelaudit::formats
