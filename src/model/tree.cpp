#include "wheelaudit/model/tree.hpp"

#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::inline model {

std::string_view name_of(InputKind kind) {
  constexpr std::array<std::string_view, 5> names{"wheel", "elf", "environment", "directory", "sdist"};
  return names.at(static_cast<size_t>(kind));
}

const Slice* File::native() const {
  if (!binary || !binary->fault.empty()) return nullptr;
  for (const auto& slice : binary->slices)
    if (slice->is_native()) return slice.get();
  return nullptr;
}

std::string_view File::name() const { return base_name(path); }

void Tree::index() {
  binaries.clear();
  by_path.clear();
  folders.clear();
  has_doubled_paths = false;
  by_path.reserve(files.size());
  for (const File& file : files) {
    if (file.is_folder) continue;
    if (!by_path.insert_or_assign(file.path, &file).second) has_doubled_paths = true;
    if (file.binary) binaries.push_back(&file);
    if (file.path.size() >= limits::path) continue;  // nothing can open it
    std::string_view folder = parent_of(file.path);
    while (folder.size() > 1 && folders.insert(folder).second) folder = parent_of(folder);
  }
  std::ranges::stable_sort(binaries, {}, &File::member);
}

const File* Tree::find(std::string_view path) const { return value_or(by_path, path, nullptr); }

std::vector<std::string_view> Tree::site_folders() const {
  std::vector<std::string_view> all(python_path.begin(), python_path.end());
  if (!site_packages.empty()) all.emplace_back(site_packages);
  return all;
}

bool Tree::is_in_site_folder(std::string_view path) const {
  return is_within(path, site_packages) ||
         std::ranges::any_of(python_path, [&](const std::string& folder) { return is_within(path, folder); });
}

bool Tree::read(const File& file, const FileReader::Visit& visit) const {
  return reader && !file.damaged && reader->read(static_cast<size_t>(&file - files.data()), file, visit);
}

void Tree::read_at_random(const File& file, const std::function<void(Source&)>& use) const {
  if (reader && !file.damaged) reader->read_at_random(static_cast<size_t>(&file - files.data()), file, use);
}

std::optional<std::string> Tree::read_source(const File& file) const {
  if (file.size > limits::python_source) return std::nullopt;
  if (file.origin == File::Origin::machine) return try_read_file(file.path);  // a script that the user names
  std::string source;
  source.reserve(file.size);
  if (!read(file, [&](std::string_view chunk) { source += chunk; })) return std::nullopt;
  return source;
}

std::unique_ptr<Tree> as_sibling(const Tree& wheel) {
  auto copy = std::make_unique<Tree>(Tree{.root = wheel.root,
                                          .site_packages = wheel.site_packages,
                                          .listed = wheel.listed,
                                          .packages = wheel.packages,
                                          .problems = wheel.problems});
  // No Python of a sibling is read.
  for (const File& file : wheel.files)
    copy->files.push_back({.member = file.member,
                           .path = file.path,
                           .digest = file.digest,
                           .size = file.size,
                           .binary = file.binary,
                           .package = file.package,
                           .origin = File::Origin::sibling,
                           .damaged = file.damaged,
                           .is_folder = file.is_folder});
  copy->index();
  return copy;
}

bool is_tagged_for(const File& file, Binary::Format format) {
  return file.package != nullptr &&
         std::ranges::count(file.package->name.platform_tags(), format, format_for) > 0;
}

std::string project_of(const File& file) {
  return file.package != nullptr
             ? fmt::format("{} {}", file.package->name.project, file.package->name.version)
             : file.member;
}

std::string where_is(const File& file) {
  return file.origin == File::Origin::sibling ? fmt::format("{} of {}", file.member, project_of(file))
                                              : file.member;
}

}  // namespace wheelaudit::inline model
