#include "wheelaudit/scan/wheel.hpp"

#include "wheelaudit/archive/damage.hpp"
#include "wheelaudit/archive/seekable_member.hpp"
#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/limits.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/wheel/layout.hpp"
#include "wheelaudit/wheel/metadata.hpp"
#include "wheelaudit/wheel/name.hpp"

namespace wheelaudit {

namespace {

class MemberContent final : public Content {
 public:
  MemberContent(BlockReader& reader, const ZipEntry& entry, std::vector<Problem>& problems)
      : scratch_(Scratch::of_this_thread()), stream_(reader, scratch_.inflate_state, entry, problems) {}

  void read_next(std::span<std::uint8_t> out) override {
    if (seekable_) seekable_->mark();
    stream_.read(out);
  }
  Source& prepare_rereading(Bytes head) override {
    return seekable_.emplace(stream_, head, scratch_.checkpoints, scratch_.ring);
  }
  void finish(std::uint32_t crc) override { stream_.finish(crc); }

 private:
  Scratch& scratch_;
  MemberStream stream_;
  std::optional<SeekableMember> seekable_;
};

class MemberReader final : public FileReader {
 public:
  MemberReader(std::shared_ptr<Source> wheel, std::vector<ZipEntry> entries)
      : wheel_(std::move(wheel)), entries_(std::move(entries)) {}

  bool read(size_t index, const File& file, const Visit& visit) override {
    // `repair` adds members, and replaces some.
    if (index >= entries_.size() || entries_[index].size != file.size) return false;
    try {
      for_each_chunk(*wheel_, entries_[index], [&](Bytes chunk) { visit(as_text(chunk)); });
    } catch (const Malformed&) {
      return false;
    }
    return true;
  }

  void read_at_random(size_t index, const File& file, const std::function<void(Source&)>& use) override {
    if (index >= entries_.size() || entries_[index].size != file.size) return;
    // The scan is over for this thread, so its memory is free.
    Scratch& scratch = Scratch::of_this_thread();
    BlockReader reader(*wheel_, scratch.packed.span(), entries_[index].end);
    std::vector<Problem> found_by_the_scan;
    try {
      MemberStream stream(reader, scratch.inflate_state, entries_[index], found_by_the_scan);
      const std::span<std::uint8_t> head =
          scratch.head.span().first(std::min(file.size, limits::member_head));
      stream.read(head);
      Buffer discard(BlockReader::block_size);
      SeekableMember member(stream, head, scratch.checkpoints, discard);
      member.mark();
      use(member);
    } catch (const Malformed&) {
      return;
    }
  }

 private:
  std::shared_ptr<Source> wheel_;
  std::vector<ZipEntry> entries_;
};

// Members that lie together in the file, and are read by one task.
struct Run {
  std::span<const std::uint32_t> members;
  std::uint64_t cost = 0;
};

std::vector<Run> runs_largest_first(const ZipDirectory& directory) {
  constexpr std::uint64_t cost_of_a_member = 2 * limits::kib;
  constexpr std::uint64_t cost_of_a_run = 512 * limits::kib;
  std::vector<Run> runs;
  for (const std::uint32_t& index : directory.by_offset) {
    const std::uint64_t cost = directory.entries[index].size + cost_of_a_member;
    if (runs.empty() || runs.back().cost + cost > cost_of_a_run) runs.push_back({{&index, 0}});
    runs.back() = {{runs.back().members.data(), runs.back().members.size() + 1}, runs.back().cost + cost};
  }
  std::ranges::stable_sort(runs, std::greater{}, &Run::cost);
  return runs;
}

void choose_dist_info(const ZipDirectory& directory, Package& package) {
  std::string_view previous;
  for (const ZipEntry& entry : directory.entries) {
    const std::string_view folder = std::string_view(entry.name).substr(0, entry.name.find('/'));
    if (folder.ends_with(".dist-info") && folder != entry.name && std::exchange(previous, folder) != folder)
      package.dist_info_folders.emplace_back(folder);
  }
  sort_unique(package.dist_info_folders);
  const auto fit = [&](const std::string& folder) {
    const auto [project, version] = split_folder_name(folder);
    return std::pair(normal_project_name(project) == normal_project_name(package.name.project),
                     version == package.name.version);
  };
  if (!package.dist_info_folders.empty())
    package.dist_info = std::ranges::max(package.dist_info_folders, {}, fit);
}

// Empty if the member is absent, or damaged, which the scan reports.
std::optional<std::string> read_dist_info(Source& file, const ZipDirectory& directory, const Package& package,
                                          std::string_view name,
                                          std::uint64_t limit = limits::metadata_file) {
  const std::string member = join_path(package.dist_info, name);
  const auto entry =
      std::ranges::find(directory.entries.rbegin(), directory.entries.rend(), member, &ZipEntry::name);
  if (package.dist_info.empty() || entry == directory.entries.rend()) return std::nullopt;
  try {
    return read_member(file, *entry, limit);
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

void read_metadata(Source& file, const ZipDirectory& directory, Package& package) {
  choose_dist_info(directory, package);
  if (auto text = read_dist_info(file, directory, package, "METADATA")) {
    package.metadata = parse_headers(*text);
    package.metadata_text = std::move(*text);
    package.requirements = parse_requirements(*package.metadata);
  }
}

void read_package(Source& file, const ZipDirectory& directory, Package& package) {
  read_metadata(file, directory, package);
  if (const auto text = read_dist_info(file, directory, package, "WHEEL"))
    package.wheel = parse_headers(*text);
  if (const auto text = read_dist_info(file, directory, package, "RECORD", limits::record_file))
    package.record = parse_record(*text);
  if (auto text = read_dist_info(file, directory, package, "entry_points.txt")) {
    require_few_entry_points(*text);
    package.entry_points = std::move(text);
  }
  if (!package.name.fault.empty()) recover_name(package);
}

void scan_members(Source& file, const ZipDirectory& directory, Tree& tree, File::Origin origin,
                  ScanContext& context) {
  const Package& package = *tree.wheel();
  std::unordered_map<std::string_view, std::string_view> unusual_algorithms;
  if (package.record) {
    for (const RecordRow& row : package.record->rows)
      if (!row.hash.empty() && !row.hash.starts_with("sha256="))
        unusual_algorithms[row.member] = before(row.hash, "=");
  }
  const std::vector<Run> runs = runs_largest_first(directory);
  std::vector<ScanNotes> notes(runs.size() + 1);
  tree.files.resize(directory.entries.size());
  context.bytes_known += directory.unpacked_size;
  if (origin == File::Origin::input) context.packed_bytes_known += file.size();

  const auto scan_member = [&](BlockReader& reader, const ZipEntry& entry, File& member, ScanNotes& found) {
    member = {.member = entry.name,
              .path = installed_path(entry.name, tree.site_packages),
              .size = entry.size,
              .package = &package,
              .origin = origin,
              .damaged = !entry.readable,
              .is_folder = entry.is_folder(),
              .is_executable = (entry.mode & File::executable_bits) != 0};
    if (member.damaged) return;
    const auto unusual = unusual_algorithms.find(entry.name);

    const ScanRequest request{.algorithm = unusual == unusual_algorithms.end() ? "sha256" : unusual->second,
                              .dominant = is_dominant(entry.size, directory.unpacked_size, context.pool),
                              .keeps_import_lines = origin == File::Origin::input};
    try {
      MemberContent content(reader, entry, found.problems);
      scan_content(content, member, request, context, found);
    } catch (const Malformed& error) {
      member.damaged = true;
      found.problems.push_back({Problem::Kind::corrupt, entry.name,
                                fmt::format("the member is damaged: {}", error.what()),
                                std::string(download_again)});
    }
    context.pool.take_offers();
  };
  const auto scan_run = [&](size_t run) {
    const std::span<const std::uint32_t> members = runs[run].members;
    BlockReader reader(file, Scratch::of_this_thread().packed.span(), directory.entries[members.back()].end);
    for (const std::uint32_t index : members)
      scan_member(reader, directory.entries[index], tree.files[index], notes[run]);
  };
  const auto ask_libzip = [&] { compare_with_libzip(file, directory, notes.back().problems); };
  if (runs.size() <= 1) {  // not worth a thread
    ask_libzip();
    if (!runs.empty()) scan_run(0);
  } else {
    context.pool.for_each(
        runs.size() + 1, [&](size_t task) { task == 1 ? ask_libzip() : scan_run(task == 0 ? 0 : task - 1); });
  }
  finish_tree(tree, notes);
}

}  // namespace

std::unique_ptr<Tree> scan_wheel(const Input& wheel, ScanContext& context, File::Origin origin) {
  const std::shared_ptr<Source> source = wheel.open();
  Source& file = *source;
  auto tree = std::make_unique<Tree>();
  Package& package = *tree->packages.emplace_back(std::make_unique<Package>());
  package.file_name = base_name(wheel.path);
  package.name = parse_wheel_name(package.file_name);
  package.archive_size = file.size();

  try {
    ZipDirectory directory = read_zip_directory(file, tree->problems);
    read_package(file, directory, package);
    tree->root = Tree::wheel_prefix;
    tree->site_packages = site_packages_of(package.name);
    scan_members(file, directory, *tree, origin, context);
    tree->listed = true;
    if (origin == File::Origin::input)
      tree->reader = std::make_shared<MemberReader>(source, std::move(directory.entries));
  } catch (const Malformed& error) {
    tree->files.clear();
    tree->problems = {diagnose_damage(file, error.what())};
    tree->problems[0].stops_reading = true;
  } catch (const LimitExceeded& error) {
    tree->files.clear();
    tree->problems.push_back({Problem::Kind::limit, "", error.what()});
  }
  return tree;
}

std::unique_ptr<Tree> scan_wheel(const std::string& path, ScanContext& context, File::Origin origin) {
  return scan_wheel(Input{path}, context, origin);
}

WheelListing list_wheel(const Input& wheel, Strings* members) {
  WheelListing listing{.input = wheel, .name = parse_wheel_name(base_name(wheel.path))};
  try {
    const std::unique_ptr<Source> source = wheel.open();
    Source& file = *source;
    std::vector<Problem> problems;
    ZipDirectory directory;
    try {
      directory = read_zip_directory(file, problems);
    } catch (const Malformed& error) {
      throw Malformed(diagnose_damage(file, error.what()).message);
    }
    Package package{.name = listing.name};
    read_metadata(file, directory, package);
    listing.requirements = std::move(package.requirements);
    if (package.metadata) listing.requires_python = package.metadata->get("Requires-Python");
    for (const ZipEntry& entry : directory.entries)
      if (const std::string_view name = base_name(entry.name);
          is_library_name(name) || mentions(entry.name, fmt::format("/{}.framework/", name)))
        listing.libraries.push_back(link_name_of(name));
    if (members != nullptr)
      for (ZipEntry& entry : directory.entries) members->push_back(std::move(entry.name));
    if (!package.metadata) listing.fault = "its METADATA is missing or damaged";
    if (!listing.name.fault.empty()) listing.fault = "its file name cannot be parsed: " + listing.name.fault;
  } catch (const std::runtime_error& error) {
    listing.fault = error.what();
  }
  return listing;
}

}  // namespace wheelaudit
