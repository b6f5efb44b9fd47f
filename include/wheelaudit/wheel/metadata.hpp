// The text files of a .dist-info folder, read as installers read them.
#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit {

// The first blank line ends the fields. A byte order mark stays in the first key, which it hides.
Headers parse_headers(std::string_view text);

// The Requires-Dist fields (PEP 508).
std::vector<Requirement> parse_requirements(const Headers& metadata);

struct EntryPoint {
  std::string group;
  std::string name;
  std::optional<std::string> target;  // none if the line has no `=`
};
std::vector<EntryPoint> parse_entry_points(std::string_view text);

// CSV. Backslashes in paths become slashes, and a byte order mark is skipped.
Record parse_record(std::string_view text);
std::string format_record(const std::vector<RecordRow>& rows);

}  // namespace wheelaudit
