// What the file name of a library tells.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline model {

// True for `x.so`, `x.so.1`, `x.dylib` and `x.dll`.
bool is_library_name(std::string_view name);
// What others need a library's file by. Only Windows ignores case.
std::string link_name_of(std::string_view file_name);
// False for a name that says where the library is. With a token such as `@rpath`, it does not.
bool is_searched_for(std::string_view needed);

// `libfoo` for `libfoo-1a2b3c4d.so.1` and for `libfoo.so.1`.
std::string_view library_stem(std::string_view name);

// True for the 1a2b3c4d of such a name.
bool is_repair_hash(std::string_view word);
// True for a name that a repair tool made unique to one wheel.
bool has_repair_hash(std::string_view name);

}  // namespace wheelaudit::inline model
