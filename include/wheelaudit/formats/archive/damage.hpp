#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::formats {

constexpr std::string_view gzip_magic = "\x1f\x8b";

// What came in place of an archive, such as "an HTML page", by its first bytes. Empty if that is not known.
std::string guess_format(std::string_view head);

// Says what happened to a file that is no readable zip, and what to do. `reason` is the reader's complaint.
Problem diagnose_damage(Source& file, std::string_view reason);

// Describes the first long run of zeros in a range, or gives nothing. Compressed data has no such run.
std::string describe_hole(Source& file, std::uint64_t offset, std::uint64_t end);

}  // namespace wheelaudit::formats
