// What the file name of a library tells.
#pragma once

#include <string_view>

namespace wheelaudit {

// `libfoo` for `libfoo-1a2b3c4d.so.1` and for `libfoo.so.1`.
std::string_view library_stem(std::string_view name);

// True for the 1a2b3c4d of such a name.
bool is_repair_hash(std::string_view word);
// True for a name that a repair tool made unique to one wheel.
bool has_repair_hash(std::string_view name);

}  // namespace wheelaudit
