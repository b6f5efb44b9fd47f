#include "wheelaudit/base/io/files.hpp"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "wheelaudit/base/io/keep.hpp"

namespace wheelaudit::inline base {

namespace {

FileType type_from_mode(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISLNK(mode) ? FileType::link : FileType::other;
}

}  // namespace

Failure system_failure(std::string_view what) {
  const int code = errno;
  return Failure{fmt::format("{}: {}", what, std::generic_category().message(code))};
}

FileType type_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? type_from_mode(status.st_mode) : FileType::absent;
}

FileType type_without_following(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? type_from_mode(status.st_mode) : FileType::absent;
}

std::uint64_t size_of_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

std::string absolute_path(const std::string& path) {
  return normal_path(path.starts_with('/') ? path : join_path(real_path("."), path));
}

std::string link_target(const std::string& path) {
  std::error_code error;
  return std::filesystem::read_symlink(path, error);
}

Strings chain_of_links(const std::string& path) {
  constexpr size_t most_links = 40;
  Strings chain{path};
  while (chain.size() <= most_links && type_without_following(chain.back()) == FileType::link) {
    const std::string target = link_target(chain.back());
    chain.push_back(target.starts_with('/') ? target : join_path(parent_of(chain.back()), target));
  }
  return chain;
}

bool is_absent(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void make_folders(const std::string& path, std::string_view what) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Failure(fmt::format("{}: {}", what, error.message()));
}

bool write_whole(int descriptor, std::string_view bytes) {
  for (ssize_t sent = 0;
       !bytes.empty() && (sent = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()))) > 0;)
    bytes.remove_prefix(static_cast<size_t>(sent));
  return bytes.empty();
}

// A program can set the time of a file's content, but not that of its inode.
FileStamp fingerprint_of_file(const std::string& path) {
  using namespace std::chrono;
  const system_clock::time_point now = system_clock::now();
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {"", true};
  // Times move in ticks of the kernel, or on some file systems in one or two whole seconds.
  const milliseconds tick(status.st_ctim.tv_nsec == 0 ? 2000 : 20);
  const bool has_real_time = status.st_ctim.tv_sec > 1;  // images that are built to be reproducible have none
  return {fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
          has_real_time && seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec) + tick <
                               now.time_since_epoch()};
}

std::vector<FolderEntry> list_folder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) throw system_failure(path);
  std::vector<FolderEntry> entries;
  while (true) {
    errno = 0;  // only errno tells a failure from the end
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr && errno != 0) throw system_failure(path);
    if (entry == nullptr) break;
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    entries.push_back({name, entry->d_type == DT_UNKNOWN ? type_without_following(join_path(path, name))
                                                         : type_from_mode(DTTOIF(entry->d_type))});
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::vector<FolderEntry> try_list_folder(const std::string& path) {
  try {
    return list_folder(path);
  } catch (const Failure&) {
    return {};
  }
}

std::string read_file(const std::string& path, std::uint64_t limit) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw system_failure(path);
  keep_file(path == "-" ? "/dev/stdin" : path);
  std::string content;
  std::array<char, 16384> block{};
  while (const size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    content.append(block.data(), got);
    if (content.size() > limit)
      throw Failure(fmt::format("{}: larger than the limit of {}", path, human_size(limit)));
  }
  if (std::ferror(file.get()) != 0) throw system_failure(path);
  return content;
}

std::string try_read_file(const std::string& path) {
  try {
    return type_of(path) == FileType::regular ? read_file(path, limits::record_file) : "";
  } catch (const Failure&) {
    return "";
  }
}

}  // namespace wheelaudit::inline base
