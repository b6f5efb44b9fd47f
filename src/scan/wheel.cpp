#include "wheelaudit/scan/wheel.hpp"

#include "scan/members.hpp"
#include "wheelaudit/base/secrets.hpp"
#include "wheelaudit/formats/archive/damage.hpp"
#include "wheelaudit/formats/archive/member_stream.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/scan/delivery.hpp"

namespace wheelaudit::scan {

namespace {

void choose_dist_info(const formats::ZipDirectory& directory, Package& package) {
  std::string_view previous;
  for (const formats::ZipEntry& entry : directory.entries) {
    const std::string_view folder = std::string_view(entry.name).substr(0, entry.name.find('/'));
    if (folder.ends_with(".dist-info") && folder != entry.name && std::exchange(previous, folder) != folder)
      package.dist_info_folders.emplace_back(folder);
  }
  sort_unique(package.dist_info_folders);
  const auto fit = [&](const std::string& folder) {
    const auto [project, version] = packaging::split_folder_name(folder);
    return std::pair(normal_project_name(project) == normal_project_name(package.name.project),
                     version == package.name.version);
  };
  if (!package.dist_info_folders.empty())
    package.dist_info = std::ranges::max(package.dist_info_folders, {}, fit);
}

// Empty if the member is absent, or damaged, which the scan reports.
std::optional<std::string> read_dist_info(Source& file, const formats::ZipDirectory& directory,
                                          const Package& package, std::string_view name,
                                          std::uint64_t limit = limits::metadata_file) {
  const std::string member = join_path(package.dist_info, name);
  const auto entry = std::ranges::find(directory.entries.rbegin(), directory.entries.rend(), member,
                                       &formats::ZipEntry::name);
  if (package.dist_info.empty() || entry == directory.entries.rend()) return std::nullopt;
  try {
    return formats::read_member(file, *entry, limit);
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

void read_metadata(Source& file, const formats::ZipDirectory& directory, Package& package) {
  choose_dist_info(directory, package);
  if (auto text = read_dist_info(file, directory, package, "METADATA")) {
    package.metadata = packaging::parse_headers(*text);
    package.metadata_text = std::move(*text);
    package.requirements = packaging::parse_requirements(*package.metadata);
  }
}

void read_package(Source& file, const formats::ZipDirectory& directory, Package& package) {
  read_metadata(file, directory, package);
  if (const auto text = read_dist_info(file, directory, package, "WHEEL"))
    package.wheel = packaging::parse_headers(*text);
  if (const auto text = read_dist_info(file, directory, package, "RECORD", limits::record_file))
    package.record = packaging::parse_record(*text);
  if (auto text = read_dist_info(file, directory, package, "entry_points.txt")) {
    packaging::require_few_entry_points(*text);
    package.entry_points = std::move(text);
  }
  if (!package.name.fault.empty()) packaging::recover_name(package);
}

}  // namespace

std::unique_ptr<Tree> scan_wheel(const Input& wheel, ScanContext& context, File::Origin origin) {
  const std::shared_ptr<Source> source = wheel.open();
  Source& file = *source;
  auto tree = std::make_unique<Tree>();
  Package& package = *tree->packages.emplace_back(std::make_unique<Package>());
  package.file_name = base_name(wheel.path);
  package.name = packaging::parse_wheel_name(package.file_name);
  package.archive_size = file.size();

  Delivery delivery(wheel, file);
  try {
    formats::ZipDirectory directory = formats::read_zip_directory(file, tree->problems);
    read_package(file, directory, package);
    tree->root = Tree::wheel_prefix;
    tree->site_packages = packaging::site_packages_of(package.name);
    PackedMembers kept = scan_members(delivery, directory, *tree, origin, context);
    tree->listed = true;
    if (origin == File::Origin::input)
      tree->reader = make_member_reader(source, std::move(directory.entries), std::move(kept));
  } catch (const Malformed& error) {
    tree->files.clear();
    tree->problems = {formats::diagnose_damage(file, error.what())};
    tree->problems[0].stops_reading = true;
  } catch (const LimitExceeded& error) {
    tree->files.clear();
    tree->problems.push_back({Problem::Kind::limit, "", past_limit(error.what())});
    return tree;
  }
  delivery.finish(*tree);
  return tree;
}

WheelListing list_wheel(const Input& wheel, Strings* members) {
  WheelListing listing{.input = wheel, .name = packaging::parse_wheel_name(base_name(wheel.path))};
  try {
    const std::unique_ptr<Source> source = wheel.open();
    Source& file = *source;
    std::vector<Problem> problems;
    formats::ZipDirectory directory;
    try {
      directory = formats::read_zip_directory(file, problems);
    } catch (const Malformed& error) {
      throw Malformed(formats::diagnose_damage(file, error.what()).cause.message);
    }
    Package package{.name = listing.name};
    read_metadata(file, directory, package);
    listing.requirements = std::move(package.requirements);
    if (package.metadata) {
      listing.requires_dist = package.metadata->all("Requires-Dist");
      for (std::string& line : listing.requires_dist) redact(line);
      listing.requires_python = package.metadata->get("Requires-Python");
    }
    for (const formats::ZipEntry& entry : directory.entries)
      if (const std::string_view name = base_name(entry.name);
          is_library_name(name) ||
          (mentions(entry.name, ".framework/") && mentions(entry.name, fmt::format("/{}.framework/", name))))
        listing.libraries.push_back(link_name_of(name));
    if (members != nullptr)
      for (formats::ZipEntry& entry : directory.entries) members->push_back(std::move(entry.name));
    if (!package.metadata) listing.fault = "its METADATA is missing or damaged";
    if (!listing.name.fault.empty()) listing.fault = "its file name cannot be parsed: " + listing.name.fault;
  } catch (const std::runtime_error& error) {
    listing.fault = error.what();
  }
  return listing;
}

}  // namespace wheelaudit::scan
