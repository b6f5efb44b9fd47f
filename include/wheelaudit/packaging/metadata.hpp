// The text files of a .dist-info folder, read as installers read them. METADATA and WHEEL are `Key: value`
// lines, as in an e-mail. RECORD is CSV, with each member's path, hash and size (the "Core metadata", "Binary
// distribution format" and "Recording installed projects" specifications).
#pragma once

#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/packaging/requirement.hpp"

namespace wheelaudit::packaging {

// The first blank line ends the fields. A byte order mark stays in the first key, which it hides.
Headers parse_headers(std::string_view text);

// CSV. Backslashes in paths become slashes, and a byte order mark is skipped.
Record parse_record(std::string_view text);
std::string format_record(const std::vector<RecordRow>& rows);

}  // namespace wheelaudit::packaging
