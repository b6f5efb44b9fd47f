// No command replaces a file that it reads or has written. Every read and every write passes through this
// folder, so the record is kept here, by device and inode, and holds under any other name for the file.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

enum class Kept : unsigned char { input, result };

// Only a regular file is kept.
void keep_file(const std::string& path, Kept why = Kept::input);
// Throws Failure if the file is kept.
void require_replaceable(const std::string& path);

}  // namespace wheelaudit::inline base
