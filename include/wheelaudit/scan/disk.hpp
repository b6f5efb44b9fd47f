#pragma once

#include "wheelaudit/scan/content.hpp"

namespace wheelaudit::scan {

// Reads one ELF file, the ELF files of a folder, or an environment with its distributions. Those of
// `python_path` come before an environment's own. Throws Failure.
std::unique_ptr<Tree> scan_disk(const std::string& path, InputKind kind, ScanContext& context,
                                const Strings& python_path = {});

// Fills in the size, the SHA-256 and the facts of `file` from what lies at `path`.
void scan_file(const std::string& path, File& file, ScanContext& context);

}  // namespace wheelaudit::scan
