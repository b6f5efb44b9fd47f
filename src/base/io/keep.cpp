#include "wheelaudit/base/io/keep.hpp"

#include <sys/stat.h>

#include <mutex>

namespace wheelaudit::inline base {

namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::mutex kept_files_mutex;
std::map<FileIdentity, Kept> kept_files;

std::optional<FileIdentity> identity_to_keep(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

}  // namespace

void keep_file(const std::string& path, Kept why) {
  const auto identity = identity_to_keep(path);
  if (!identity) return;
  const std::scoped_lock lock(kept_files_mutex);
  kept_files[*identity] = why;
}

void require_replaceable(const std::string& path) {
  const auto identity = identity_to_keep(path);
  if (!identity) return;
  const std::scoped_lock lock(kept_files_mutex);
  if (const auto* kept = find_in(kept_files, *identity))
    throw Failure(path +
                  (*kept == Kept::input
                       ? " is an input, and an input is never replaced; write somewhere else"
                       : " is already the result of another input; write each to a folder of its own"));
}

}  // namespace wheelaudit::inline base
