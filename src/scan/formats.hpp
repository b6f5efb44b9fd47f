// The formats that the scan knows, each with its inspectors.
#pragma once

#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit::scan {

struct Inspection {
  std::shared_ptr<Binary> binary;  // null for a file that is none
  std::vector<std::unique_ptr<Inspector>> inspectors;
};

// `head` is the start of the file.
Inspection start_inspection(Bytes head, const File& file, ScanNotes& notes);

// A library that is cut short inside the magic number counts too.
bool starts_as_elf(Bytes head, std::string_view name);

}  // namespace wheelaudit::scan
