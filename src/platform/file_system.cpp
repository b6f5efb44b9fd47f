#include "wheelaudit/platform/file_system.hpp"

#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

FileSystem::FileSystem(const std::string& root, Strings mounts, ElfDepth depth)
    : root_(root == "/" ? "" : root), mounts_(std::move(mounts)), depth_(depth) {}

bool FileSystem::is_mounted(std::string_view path) const {
  return std::ranges::any_of(mounts_, [&](const std::string& mount) { return is_within(path, mount); });
}

std::string FileSystem::resolve(const std::string& path) const {
  if (root_.empty() || is_mounted(path)) return real_path(path);
  std::string resolved;
  Strings pending;
  const auto follow = [&](std::string_view target) {
    // A prefix such as Gentoo's names its own files by their paths on the machine.
    if (target.starts_with('/')) resolved.clear();
    if (is_within(target, root_)) target.remove_prefix(root_.size());
    const Strings parts = split_any(target, "/");
    pending.insert(pending.end(), parts.rbegin(), parts.rend());
  };
  follow(path);
  for (int links_left = 40; !pending.empty();) {
    const std::string part = std::move(pending.back());
    pending.pop_back();
    if (part == "..") resolved.resize(resolved.empty() ? 0 : resolved.rfind('/'));
    if (part == "." || part == "..") continue;
    const std::string next = fmt::format("{}/{}", resolved, part);
    const FileType type = type_without_following(root_ + next);
    if (type == FileType::absent || (type == FileType::link && --links_left < 0)) return "";
    if (type == FileType::link)
      follow(link_target(root_ + next));
    else
      resolved = next;
  }
  return resolved.empty() ? "/" : resolved;
}

std::string FileSystem::locate(const std::string& resolved) const {
  if (resolved.empty()) return "";
  // A link in a mounted folder can lead anywhere on this machine.
  const bool outside = is_mounted(resolved) ||
                       (!mounts_.empty() && type_without_following(root_ + resolved) == FileType::absent);
  return outside ? resolved : root_ + resolved;
}

std::string FileSystem::read(const std::string& path) const { return try_read_file(locate(resolve(path))); }

File FileSystem::load(const std::string& resolved) const {
  InputFile input(locate(resolved));
  File file{.member = resolved, .path = resolved, .size = input.size(), .origin = File::Origin::machine};
  if (input.size() < elf_magic.size() ||
      as_text(input.read(0, elf_magic.size(), "magic").bytes()) != elf_magic)
    return file;
  ElfFacts facts;
  std::string fault;
  try {
    read_elf(input, facts, depth_);
  } catch (const std::runtime_error& error) {
    fault = error.what();
  }
  file.binary = make_elf_binary(std::move(facts), std::move(fault));
  return file;
}

FileStamp FileSystem::stamp_at(const std::string& path) const {
  const std::string resolved = resolve(path);
  return stamp_of(resolved, type_of(locate(resolved)));
}

FileStamp FileSystem::stamp_of(const std::string& resolved, FileType type) const {
  FileStamp stamp = type == FileType::regular ? stamp_of_file(locate(resolved)) : FileStamp{"", true};
  stamp.text = fmt::format("{} {} {}", static_cast<int>(type), stamp.text, resolved);
  return stamp;
}

std::vector<FileSystem::Sighting> FileSystem::sightings_from(size_t first) const {
  const std::scoped_lock lock(mutex_);
  return {sightings_.begin() + static_cast<std::ptrdiff_t>(first), sightings_.end()};
}

Found FileSystem::open(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto [answer, added] = answers_.try_emplace(path);
  if (!added) return answer->second;
  const std::string resolved = resolve(path);
  const FileType type = type_of(locate(resolved));
  sightings_.push_back({path, stamp_of(resolved, type)});
  if (type == FileType::folder) answer->second = {Found::Status::folder};
  if (type != FileType::regular) return answer->second;
  try {
    auto file = files_.find(resolved);
    if (file == files_.end()) file = files_.emplace(resolved, load(resolved)).first;
    answer->second = {Found::Status::file, &file->second};
  } catch (const Failure&) {
    answer->second = {Found::Status::unknown};
  }
  return answer->second;
}

}  // namespace wheelaudit
