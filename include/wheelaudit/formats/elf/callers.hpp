// Who calls an import: the function, and with debug information the line of source. This reads all the code
// of a file, so it is done only for a finding.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/code_facts.hpp"

namespace wheelaudit::formats {

struct Caller {
  CodePlace place;
  std::string source_file;
  std::uint64_t line = 0;
};

// By symbol, in the order of their addresses. A file whose code is not read, or is damaged, gives none.
std::map<std::string, std::vector<Caller>> find_callers(Source& source, const Strings& imports);

// Fills in the source of each from DWARF's line tables, as far as they can be read. Throws Failure if
// libdwarf is absent.
void find_source_lines(Source& source, std::vector<Caller*> callers);

}  // namespace wheelaudit::formats
