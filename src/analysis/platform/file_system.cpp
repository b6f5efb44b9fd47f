#include "wheelaudit/analysis/platform/file_system.hpp"

namespace wheelaudit::analysis {

FileSystem::FileSystem(const std::string& root, Strings mounts, formats::ElfDepth depth)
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
  if (input.size() < formats::elf_magic.size() ||
      as_text(input.read(0, formats::elf_magic.size(), "magic").bytes()) != formats::elf_magic)
    return file;
  formats::ElfFacts facts;
  std::string fault;
  try {
    formats::read_elf(input, facts, depth_);
  } catch (const std::runtime_error& error) {
    fault = error.what();
  }
  file.binary = formats::make_elf_binary(std::move(facts), std::move(fault));
  return file;
}

FileStamp FileSystem::fingerprint_at(const std::string& path) const {
  const std::string resolved = resolve(path);
  return fingerprint_of(resolved, type_of(locate(resolved)));
}

FileStamp FileSystem::fingerprint_of(const std::string& resolved, FileType type) const {
  FileStamp fingerprint =
      type == FileType::regular ? fingerprint_of_file(locate(resolved)) : FileStamp{"", true};
  fingerprint.text = fmt::format("{} {} {}", static_cast<int>(type), fingerprint.text, resolved);
  return fingerprint;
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
  sightings_.push_back({path, fingerprint_of(resolved, type)});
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

}  // namespace wheelaudit::analysis
