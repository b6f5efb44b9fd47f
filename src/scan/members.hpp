// The pass over a wheel's members, and the reading of a few of them again.
#pragma once

#include "wheelaudit/formats/archive/zip_directory.hpp"
#include "wheelaudit/scan/content.hpp"
#include "wheelaudit/scan/delivery.hpp"

namespace wheelaudit::scan {

// Some members as they lie in the file, each with its local header, by their places in the directory.
using PackedMembers = std::unordered_map<size_t, Buffer>;

// Fills in the tree's files. It goes from the start of the file to its end, and takes the members within the
// delivery's reach together, largest first. It keeps a remote wheel's Python, since following the imports
// would else take a request for each file.
PackedMembers scan_members(Delivery& delivery, const formats::ZipDirectory& directory, Tree& tree,
                           File::Origin origin, ScanContext& context);

std::shared_ptr<FileReader> make_member_reader(std::shared_ptr<Source> wheel,
                                               std::vector<formats::ZipEntry> entries, PackedMembers kept);

}  // namespace wheelaudit::scan
