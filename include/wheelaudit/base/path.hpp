// Paths as text. Nothing here touches a file system.
#pragma once

#include <string>
#include <string_view>

namespace wheelaudit::inline base {

std::string_view base_name(std::string_view path);
// `json` for `a.json`. Empty unless it starts with a letter, so that the end of a version is none.
std::string_view file_extension(std::string_view path);
// Empty if the path has no slash.
std::string_view parent_of(std::string_view path);
std::string join_path(std::string_view folder, std::string_view name);
// Removes `.`, doubled slashes, and each `..` with the part before it.
std::string normal_path(std::string_view path);
bool is_within(std::string_view path, std::string_view folder);
// The way from `folder` to `path`. Both must be normal.
std::string relative_path(std::string_view path, std::string_view folder);
// `x/lib64` for `x/lib`, and the reverse. Empty for any other folder.
std::string twin_folder(std::string_view folder);
// True for `x.so` and `x.so.1.2`.
bool is_shared_object_name(std::string_view name);

}  // namespace wheelaudit::inline base
