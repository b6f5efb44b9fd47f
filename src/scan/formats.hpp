// The formats that the scan knows, each with its inspectors.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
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

// The CPUs of a Mach-O or PE file, from its first bytes. Empty for anything else.
std::optional<Binary> read_foreign_binary(Bytes head);

std::optional<Binary> read_web_assembly(Bytes head);

}  // namespace wheelaudit::scan
