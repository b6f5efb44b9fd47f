#include "wheelaudit/driver/cache/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <random>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/digest.hpp"

namespace wheelaudit::driver {

namespace {

constexpr int cache_format = 1;
constexpr size_t key_size = 64;

std::string head_of(const std::string& key, std::string_view content) {
  return fmt::format("wheelaudit cache {}\n{}\n{}\n", cache_format, key,
                     formats::to_hex(formats::sha256(content)));
}

// What a file takes on most file systems.
std::uint64_t room_for(std::uint64_t size) {
  constexpr std::uint64_t block = 4 * limits::kib;
  return std::max(round_up(size, block), block);
}

// Process ids repeat from node to node, so the other name is random.
void write_by_renaming(const std::string& path, std::string_view head, std::string_view content) {
  thread_local std::random_device random;
  const std::string unfinished = fmt::format("{}.{:08x}{:08x}", path, random(), random());
  constexpr auto what = "cannot write to the cache";
  make_folders(std::string(parent_of(path)), what);
  const int file = open(unfinished.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  const bool is_written = file >= 0 && write_whole(file, head) && write_whole(file, content);
  if (file >= 0 && close(file) == 0 && is_written && std::rename(unfinished.c_str(), path.c_str()) == 0)
    return;
  const std::string message = system_failure(what).what();
  unlink(unfinished.c_str());
  throw Failure(message);
}

}  // namespace

std::string packed(const Strings& parts) {
  std::string text;
  for (const std::string& part : parts) text.append(std::to_string(part.size())).append(":").append(part);
  return text;
}

Strings unpacked(std::string_view text) {
  Strings parts;
  for (size_t colon = 0; (colon = text.find(':')) != std::string_view::npos;) {
    parts.emplace_back(text.substr(colon + 1, parse_number(text.substr(0, colon)).value_or(0)));
    text.remove_prefix(colon + 1 + parts.back().size());
  }
  return parts;
}

std::string key_from(const Strings& parts) { return formats::to_hex(formats::sha256(packed(parts))); }

Store::Store(const std::string& folder, std::uint64_t size_limit, Warn warn)
    : folder_(folder_in(folder)), size_limit_(size_limit), warn_(std::move(warn)) {
  make_folders(folder, "--cache " + folder);
}

std::string Store::folder_in(const std::string& cache) {
  return join_path(cache, fmt::format("wheelaudit-{}", cache_format));
}

std::string Store::path_of(const std::string& key) const {
  return fmt::format("{}/{}/{}", folder_, key.substr(0, 2), key);
}

std::optional<Strings> Store::find(const std::string& key) const {
  const std::string path = path_of(key);
  const std::string text = try_read_file(path);
  static const size_t head_size = head_of(std::string(key_size, '0'), "").size();
  const std::string_view content = std::string_view(text).substr(std::min(head_size, text.size()));
  if (!text.starts_with(head_of(key, content))) return std::nullopt;
  // Its time tells `trim` when it was last used. On a network, setting that is slow.
  constexpr time_t hour = 3600;
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && status.st_mtime + hour < std::time(nullptr))
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return unpacked(content);
}

void Store::keep(const std::string& key, const Strings& content) {
  const std::string text = packed(content);
  if (text.size() > std::min(limits::cache_entry, size_limit_)) return;
  try {
    write_by_renaming(path_of(key), head_of(key, text), text);
  } catch (const Failure& error) {
    return std::call_once(warned_, warn_, error.what());
  }
  added_ += room_for(text.size());
  if (added_ > size_limit_ / 10) trim();
}

void Store::trim() {
  if (added_.exchange(0) == 0) return;
  std::vector<std::tuple<time_t, long, std::uint64_t, std::string>> entries;
  std::uint64_t total = 0;
  for (const FolderEntry& folder : try_list_folder(folder_)) {
    if (folder.type != FileType::folder) continue;
    for (const FolderEntry& entry : try_list_folder(join_path(folder_, folder.name))) {
      std::string path = fmt::format("{}/{}/{}", folder_, folder.name, entry.name);
      struct stat status{};
      if (before(entry.name, ".").size() != key_size || lstat(path.c_str(), &status) != 0) continue;
      const std::uint64_t size = room_for(static_cast<std::uint64_t>(status.st_size));
      entries.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, size, std::move(path));
      total += size;
    }
  }
  std::ranges::sort(entries);
  for (const auto& [seconds, nanoseconds, size, path] : entries)
    if (total > size_limit_ && (unlink(path.c_str()) == 0 || errno == ENOENT)) total -= size;
}

}  // namespace wheelaudit::driver
