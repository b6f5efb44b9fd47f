#include "repair/draft.hpp"

#include "repair/zip_writer.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/scan/disk.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::repair {

namespace {

// Puts the new tags where the first old one stood, and keeps the other lines that are not blank.
std::string with_tags(std::string_view wheel, const Strings& tags) {
  Strings lines;
  std::optional<size_t> place;
  for (const std::string& line : split_any(wheel, "\r\n")) {
    if (!lower(line).starts_with("tag:"))
      lines.push_back(line + "\n");
    else if (!place)
      place = lines.size();
  }
  std::string tag_lines;
  for (const std::string& tag : tags) tag_lines += fmt::format("Tag: {}\n", tag);
  lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(place.value_or(lines.size())), tag_lines);
  return join(lines, "");
}

}  // namespace

Draft::Draft(std::string path, const std::string& folder, scan::ScanContext& context)
    : path_(std::move(path)),
      context_(context),
      tree_(scan::scan_wheel({path_}, context)),
      workspace_(folder),
      input_(path_) {
  std::vector<Problem> known_from_the_scan;
  if (tree_->listed) entries_ = formats::read_zip_directory(input_, known_from_the_scan).entries;
  for (size_t i = 0; i < tree_->files.size(); ++i) places_.emplace(tree_->files[i].member, i);
}

std::string Draft::check_out(const std::string& member) {
  stale_.insert(member);
  const auto [replacement, added] =
      replacements_.try_emplace(member, Replacement{workspace_.file(std::to_string(replacements_.size()))});
  if (added) extract_member(input_, entries_.at(places_.at(member)), replacement->second.file);
  return replacement->second.file;
}

std::string Draft::add(const std::string& member, std::uint32_t mode) {
  stale_.insert(member);
  Replacement& replacement =
      replacements_.try_emplace(member, Replacement{workspace_.file(std::to_string(replacements_.size()))})
          .first->second;
  replacement.mode = mode;
  return replacement.file;
}

void Draft::add_text(const std::string& member, std::string_view text, std::uint32_t mode) {
  NewFile(add(member, mode)).write(as_bytes(text));
}

void Draft::refresh() {
  std::vector<File>& files = tree_->files;
  std::vector<size_t> changed;
  for (const std::string& member : std::exchange(stale_, {})) {
    changed.push_back(places_.try_emplace(member, files.size()).first->second);
    if (changed.back() == files.size())
      files.push_back({.member = member,
                       .path = packaging::installed_path(member, tree_->site_packages),
                       .package = &package()});
  }
  context_.pool.for_each(changed.size(), [&](size_t i) {
    scan::scan_file(replacements_.at(files[changed[i]].member).file, files[changed[i]], context_);
  });
  tree_->index();
}

void Draft::set_platforms(const Strings& platforms) {
  WheelName& name = tree_->packages.front()->name;
  name.platforms = platforms;
  name.renamed = false;
}

std::string Draft::write(int compression_level) {
  const std::string wheel_member = join_path(package().dist_info, "WHEEL");
  const std::string record_member = join_path(package().dist_info, "RECORD");
  const std::string wheel_file = check_out(wheel_member);
  const std::string wheel_text =
      with_tags(read_file(wheel_file, limits::metadata_file), package().name.tags());
  NewFile(wheel_file).write(as_bytes(wheel_text));
  refresh();

  // Installers read .dist-info first if it comes last. A signature of the old RECORD is void.
  std::vector<const File*> files;
  for (const File& file : tree_->files)
    if (file.member != record_member && file.member != record_member + ".jws" &&
        file.member != record_member + ".p7s")
      files.push_back(&file);
  std::ranges::stable_partition(
      files, [&](const File* file) { return !is_within(file->member, package().dist_info); });

  // The scan hashed a member in the algorithm of its row, which may be stale or absent.
  const auto algorithms = package().record->unusual_algorithms();
  const auto hash_of = [&](const File& file) {
    const auto unusual =
        replacements_.contains(file.member) ? algorithms.end() : algorithms.find(file.member);
    if (unusual == algorithms.end()) return "sha256=" + formats::to_base64(file.digest);
    if (formats::Digest::is_allowed(unusual->second))
      return fmt::format("{}={}", unusual->second, formats::to_base64(file.digest));
    formats::Digest digest("sha256");
    tree_->read(file, [&](std::string_view chunk) { digest.update(as_bytes(chunk)); });
    return "sha256=" + formats::to_base64(digest.finish());
  };
  std::vector<RecordRow> rows;
  std::vector<NewMember> members;
  const auto add_member = [&](const File& file) {
    NewMember& member = members.emplace_back(file.member);
    if (const auto index = static_cast<size_t>(&file - tree_->files.data()); index < entries_.size())
      member.original = index;
    if (const auto* replacement = find_in(replacements_, file.member))
      member = {file.member, member.original, replacement->file, replacement->mode};
  };
  for (const File* file : files) {
    add_member(*file);
    if (!file->is_folder) rows.push_back({file->member, hash_of(*file), std::to_string(file->size)});
  }
  rows.push_back({record_member});
  NewFile(check_out(record_member)).write(as_bytes(packaging::format_record(rows)));
  add_member(*std::ranges::find(tree_->files, record_member, &File::member));

  const std::string name = package().name.file_name();
  write_zip(path_, members, workspace_, name, compression_level, context_.pool);
  return name;
}

}  // namespace wheelaudit::repair
