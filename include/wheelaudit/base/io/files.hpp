// Small questions to the file system.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

enum class FileType : std::uint8_t { absent, regular, folder, link, other };

// "WHAT: No such file or directory", from errno.
Failure system_failure(std::string_view what);

FileType type_of(const std::string& path);
FileType type_without_following(const std::string& path);
// 0 if nothing is there.
std::uint64_t size_of_file(const std::string& path);
// With every symbolic link resolved. Empty if it does not exist.
std::string real_path(const std::string& path);
std::string absolute_path(const std::string& path);
std::string link_target(const std::string& path);
// The path itself, and each path that its symbolic links lead to in turn. The last need not exist.
Strings chain_of_links(const std::string& path);
// True only if nothing is there, and not if the way there is barred.
bool is_absent(const std::string& path);
std::string environment_variable(const char* name);
// Lets the process keep as many files open as the system allows it.
void raise_open_file_limit();

// The umask and the parent's group decide who else may use them. Throws Failure, which starts with `what`.
void make_folders(const std::string& path, std::string_view what);
// False, with errno set, if a write fails.
bool write_whole(int descriptor, std::string_view bytes);

// What tells, without reading a file, that it is the same as before, also to another machine that mounts it.
struct FileStamp {
  std::string text;         // empty if there is no such file
  bool is_settled = false;  // if not, it was changed so lately that the next change might not show
};
FileStamp fingerprint_of_file(const std::string& path);

struct FolderEntry {
  std::string name;
  FileType type;
};
// In name order. Throws Failure.
std::vector<FolderEntry> list_folder(const std::string& path);
// Empty if it cannot be read.
std::vector<FolderEntry> try_list_folder(const std::string& path);

// Also reads pipes, and standard input for `-`. Throws Failure, also for more than `limit` bytes.
std::string read_file(const std::string& path, std::uint64_t limit);
// For optional files, such as those of /proc. Empty if it is not a readable regular file.
std::string try_read_file(const std::string& path);

}  // namespace wheelaudit::inline base
