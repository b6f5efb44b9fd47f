// The pass over a wheel's members, and the reading of a few of them again.
#pragma once

#include "wheelaudit/formats/archive/zip_directory.hpp"
#include "wheelaudit/scan/content.hpp"

namespace wheelaudit::scan {

// Fills in the tree's files. It goes from the start of the file to its end, and takes the members within
// `reach` bytes together, largest first.
void scan_members(Source& file, const formats::ZipDirectory& directory, Tree& tree, File::Origin origin,
                  ScanContext& context, std::uint64_t reach);

std::shared_ptr<FileReader> make_member_reader(std::shared_ptr<Source> wheel,
                                               std::vector<formats::ZipEntry> entries);

}  // namespace wheelaudit::scan
