#include "wheelaudit/scan/disk.hpp"

#include "scan/environment.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/packaging/name.hpp"

namespace wheelaudit::scan {

namespace {

class DiskContent final : public Content {
 public:
  explicit DiskContent(const std::string& path) : file_(path, InputFile::Purpose::glance) {}

  std::uint64_t size() const { return file_.size(); }
  bool is_executable() const { return (file_.mode() & File::executable_bits) != 0; }
  void read_next(std::span<std::uint8_t> out) override {
    file_.copy(std::exchange(position_, position_ + out.size()), out);
  }
  Source& prepare_rereading(Bytes /*head*/) override { return file_; }
  void finish(std::uint32_t /*crc*/) override {}

 private:
  InputFile file_;
  std::uint64_t position_ = 0;
};

class DiskReader final : public FileReader {
 public:
  bool read(size_t /*index*/, const File& file, const Visit& visit) override {
    try {
      InputFile input(file.path);
      const std::uint64_t size = std::min(input.size(), file.size);
      for (std::uint64_t at = 0; at < size; at += limits::mib)
        visit(as_text(input.read(at, std::min(limits::mib, size - at), "a file").bytes()));
    } catch (const Failure&) {
      return false;
    }
    return true;
  }

  void read_at_random(size_t /*index*/, const File& file, const std::function<void(Source&)>& use) override {
    InputFile input(file.path);
    use(input);
  }
};

struct Listing {
  struct Entry {
    const Package* package = nullptr;
    std::string_view hash;
  };

  std::map<std::string, Entry> files;
  Strings dist_info_folders;
  Strings left_out;                          // folders
  std::multimap<std::string, Entry> rivals;  // for a file that several distributions list
};

// A file of another folder of the path is known by its whole path.
std::string member_at(const std::string& path, const Tree& tree) {
  return is_within(path, tree.root) ? relative_path(path, tree.root) : path;
}

// Links are not followed: the loader model resolves them when a search reaches one.
void walk(const std::string& folder, Tree& tree, Listing& listing) {
  std::vector<FolderEntry> entries;
  try {
    entries = list_folder(folder);
  } catch (const Failure& error) {
    tree.problems.push_back({Problem::Kind::unreadable, "", not_read(error.what())});
  }
  const bool environment = tree.kind == InputKind::environment;
  const bool conda_root = folder == tree.root && type_of(folder + "/conda-meta") == FileType::folder;
  for (const FolderEntry& entry : entries) {
    const std::string path = join_path(folder, entry.name);
    if (entry.type == FileType::regular && !entry.name.ends_with(".pyc")) listing.files[path];
    // A base conda environment also holds the package cache and other environments.
    if (entry.type != FileType::folder || (conda_root && (entry.name == "pkgs" || entry.name == "envs")) ||
        contains(listing.left_out, path))
      continue;
    const bool installed = folder == tree.root || contains(tree.python_path, folder) ||
                           folder.ends_with("/site-packages") || folder.ends_with("/dist-packages");
    if (environment && installed && entry.name.ends_with(".dist-info"))
      listing.dist_info_folders.push_back(path);
    walk(path, tree, listing);
  }
}

std::optional<std::string> read_if_present(const std::string& path,
                                           std::uint64_t limit = limits::metadata_file) {
  if (is_absent(path)) return std::nullopt;
  if (type_of(path) == FileType::other) throw Failure(path + ": not a regular file");
  return read_file(path, limit);
}

Package::Installer installer_of(const std::string& dist_info, const Tree& tree) {
  using enum Package::Installer;
  const std::string name(trim(read_if_present(dist_info + "/INSTALLER").value_or("")));
  if (name == "conda" || (name.empty() && type_of(tree.root + "/conda-meta") == FileType::folder))
    return conda;
  if (name.empty() ? is_within(dist_info, "/usr/lib") : contains(std::array{"debian", "dpkg", "rpm"}, name))
    return system;
  return name == "uv" ? uv : pip;
}

void read_distribution(const std::string& folder, Tree& tree, Listing& listing) {
  Package& package = *tree.packages.emplace_back(std::make_unique<Package>());
  package.dist_info = member_at(folder, tree);
  std::tie(package.name.project, package.name.version) = packaging::split_folder_name(base_name(folder));
  if (const auto text = read_if_present(folder + "/METADATA")) {
    package.metadata = packaging::parse_headers(*text);
    package.requirements = packaging::parse_requirements(*package.metadata);
  }
  if (const auto text = read_if_present(folder + "/WHEEL")) package.wheel = packaging::parse_headers(*text);
  packaging::recover_name(package);
  package.entry_points = read_if_present(folder + "/entry_points.txt");
  if (package.entry_points) packaging::require_few_entry_points(*package.entry_points);
  package.installer = installer_of(folder, tree);
  const auto text = read_if_present(folder + "/RECORD", limits::record_file);
  if (!text) return;

  std::vector<RecordRow>& rows = package.record.emplace(packaging::parse_record(*text)).rows;
  const std::string_view site = parent_of(folder);
  const bool is_layer = contains(tree.python_path, site);
  for (RecordRow& row : rows)
    row.member = normal_path(row.member.starts_with('/') ? row.member : join_path(site, row.member));
  std::erase_if(rows, [&](const RecordRow& row) {
    return !is_within(row.member, is_layer ? site : tree.root) || row.member.ends_with(".pyc");
  });
  for (RecordRow& row : rows) {
    const std::string path = std::exchange(row.member, member_at(row.member, tree));
    // Some installers link files from a cache.
    if (!listing.files.contains(path) && type_of(path) != FileType::regular) {
      if (!package.is_managed() && is_shared_object_name(base_name(path))) package.has_lost_library = true;
      continue;
    }
    const Listing::Entry other = std::exchange(listing.files[path], {&package, row.hash});
    if (other.package != nullptr && other.package != &package && !other.hash.empty() && !row.hash.empty() &&
        other.hash != row.hash)
      listing.rivals.emplace(path, other);
  }
}

// Python takes a project from the first folder that has it, and never sees the others.
void drop_shadowed(Tree& tree, Listing& listing) {
  std::map<std::string, std::string_view> sites;
  std::set<const Package*> shadowed;
  for (const auto& package : tree.packages) {
    const std::string_view site = parent_of(package->dist_info);
    if (sites.emplace(normal_project_name(package->name.project), site).first->second != site)
      shadowed.insert(package.get());
  }
  std::erase_if(listing.files, [&](const auto& file) { return shadowed.contains(file.second.package); });
  std::erase_if(listing.rivals, [&](const auto& file) { return shadowed.contains(file.second.package); });
  std::erase_if(tree.packages, [&](const auto& package) { return shadowed.contains(package.get()); });
}

// The file is that distribution's whose hash it has.
void settle_rivals(Tree& tree, const Listing& listing) {
  for (const auto& [path, rival] : listing.rivals) {
    const File* found = tree.find(path);
    if (found == nullptr) continue;
    File& file = tree.files[static_cast<size_t>(found - tree.files.data())];
    const bool is_rivals = rival.hash.ends_with("=" + formats::to_base64(file.digest));
    const Package* loser = is_rivals ? std::exchange(file.package, rival.package) : rival.package;
    tree.overwritten.push_back({file.member, loser, file.package});
  }
}

// Of an environment in which nothing is installed.
std::string usual_site_packages(const std::string& root) {
  for (const FolderEntry& entry : try_list_folder(root + "/lib"))
    if (std::string site = fmt::format("{}/lib/{}/site-packages", root, entry.name);
        entry.type == FileType::folder && type_of(site) == FileType::folder)
      return site;
  return "";
}

void read_distributions(Tree& tree, Listing& listing) {
  for (const std::string& folder : listing.dist_info_folders) {
    if (tree.site_packages.empty() && !contains(tree.python_path, parent_of(folder)))
      tree.site_packages = parent_of(folder);
    try {
      read_distribution(folder, tree, listing);
    } catch (const LimitExceeded& error) {
      tree.problems.push_back({Problem::Kind::limit, member_at(folder, tree), past_limit(error.what())});
    } catch (const Failure& error) {
      tree.problems.push_back({Problem::Kind::unreadable, "", not_read(error.what())});
    }
  }
  if (tree.site_packages.empty() && tree.kind == InputKind::environment)
    tree.site_packages = usual_site_packages(tree.root);
  if (const std::string_view folder = base_name(parent_of(tree.site_packages));
      folder.starts_with("python") && mentions(folder, "."))
    tree.python = Version::parse(before(folder.substr(6), "t"));
}

void scan_files(Tree& tree, const Listing& listing, ScanContext& context) {
  std::vector<std::string_view> algorithms;
  for (const auto& [path, entry] : listing.files) {
    tree.files.push_back({.member = member_at(path, tree), .path = path, .package = entry.package});
    algorithms.push_back(before(entry.hash, "="));
  }
  constexpr size_t files_per_task = 8;
  std::vector<ScanNotes> notes((tree.files.size() + files_per_task - 1) / files_per_task);
  context.pool.for_each(notes.size(), [&](size_t task) {
    for (size_t i = task * files_per_task; i < std::min((task + 1) * files_per_task, tree.files.size());
         ++i) {
      File& file = tree.files[i];
      try {
        DiskContent content(file.path);
        file.size = content.size();
        file.is_executable = content.is_executable();
        scan_content(content, file, {.algorithm = algorithms[i], .whole = !algorithms[i].empty()},
                     *BorrowedScratch(file.size), context, notes[task]);
        // A report from an earlier run may lie in the folder too.
        if (file.binary || file.package != nullptr || file.member == "pyvenv.cfg") keep_file(file.path);
      } catch (const Failure& error) {
        file.damaged = true;
        notes[task].problems.push_back({Problem::Kind::unreadable, file.member, not_read(error.what())});
      }
    }
  });
  // The kernel resolves links before it tells a program its $ORIGIN.
  if (tree.kind == InputKind::elf && tree.files[0].is_native() && tree.files[0].native()->is_program())
    tree.files[0].path = real_path(tree.files[0].path);
  finish_tree(tree, notes);
}

}  // namespace

std::unique_ptr<Tree> scan_disk(const std::string& path, InputKind kind, ScanContext& context,
                                const Strings& python_path) {
  auto tree = std::make_unique<Tree>();
  tree->kind = kind;
  tree->listed = true;
  tree->reader = std::make_shared<DiskReader>();
  tree->root = real_path(kind == InputKind::elf
                             ? std::string(parent_of(join_path(path.starts_with('/') ? "" : ".", path)))
                             : path);
  if (tree->root.empty()) throw system_failure(path);
  Listing listing;
  if (kind == InputKind::environment) {
    listing.left_out = inspect_python(*tree);
    for (const std::string& folder : python_path)
      if (real_path(folder) != tree->root) add_unique(tree->python_path, real_path(folder));
    for (const std::string& folder : tree->python_path) walk(folder, *tree, listing);
    append(listing.left_out, tree->python_path);
  }
  if (kind == InputKind::elf)
    listing.files[join_path(tree->root, base_name(path))];
  else
    walk(tree->root, *tree, listing);
  read_distributions(*tree, listing);
  if (!tree->python_path.empty()) drop_shadowed(*tree, listing);
  if (kind == InputKind::environment) read_python_path(*tree);
  scan_files(*tree, listing, context);
  settle_rivals(*tree, listing);
  const bool all_was_read = !contains(tree->problems, Problem::Kind::unreadable, &Problem::kind);
  if (kind == InputKind::directory && tree->binaries.empty() && all_was_read)
    tree->problems.push_back(
        {Problem::Kind::unreadable, "", not_read(path + ": holds no wheel and no ELF file")});
  return tree;
}

void scan_file(const std::string& path, File& file, ScanContext& context) {
  DiskContent content(path);
  file.size = content.size();
  file.binary.reset();
  ScanNotes notes;
  scan_content(content, file,
               {.algorithm = "sha256", .dominant = is_dominant(file.size, file.size, context.pool)},
               *BorrowedScratch(file.size), context, notes);
}

}  // namespace wheelaudit::scan
