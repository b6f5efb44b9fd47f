#include "wheelaudit/repair/plan.hpp"

#include "wheelaudit/archive/digest.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/loader/mapping.hpp"
#include "wheelaudit/loader/search.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/machine.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/rules/absence.hpp"
#include "wheelaudit/wheel/layout.hpp"

namespace wheelaudit {

namespace {

std::string origin_entry(std::string_view from_file, std::string_view folder) {
  const std::string way = relative_path(folder, parent_of(from_file));
  return way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
}

std::string hashed_name(const std::string& path) {
  InputFile file(path);
  Digest digest("sha256");
  for (std::uint64_t at = 0; at < file.size(); at += limits::mib)
    digest.update(file.read(at, std::min(limits::mib, file.size() - at), "library").bytes());
  const std::string hash = "-" + to_hex(digest.finish()).substr(0, 8);
  const std::string_view name = base_name(path);
  const std::string_view stem = before(name, ".");
  return stem.ends_with(hash) ? std::string(name)
                              : fmt::format("{}{}{}", stem, hash, name.substr(stem.size()));
}

class Planner {
 public:
  Planner(const Tree& tree, const std::optional<Policy>& policy, const BundleOptions& options)
      : tree_(tree),
        options_(options),
        scene_(tree, {}, disk_),
        needs_(find_needs(scene_)),
        folder_(tree.wheel()->name.project + options.folder_suffix),
        platform_(make_table_platform(Platform::Kind::tag, "",
                                      policy.value_or(needs_.any_linux->policy.value_or(Policy())))),
        resolution_(resolve(scene_, *platform_, Binding::libraries_only)) {
    if (!options.search_folders)
      machine_ = inspect_machine({.library_path = Strings(), .find_python = false});
  }

  RepairPlan run() {
    for (const Load& load : resolution_.loads)
      for (const Object& object : load.added())
        if (object.file->origin == File::Origin::input && object.file->is_native()) connect(load, object);
    return std::move(plan_);
  }

 private:
  void connect(const Load& load, const Object& object) {
    const File& file = *object.file;
    for (const Dependency& dependency : object.dependencies) {
      const std::string name(dependency.name);
      const auto missing = std::ranges::find(load.missing_libraries, name, &MissingLibrary::name);
      if (missing == load.missing_libraries.end() || is_left_out(name)) continue;
      if (const File* copy = missing->stand_in)
        link(file, name, std::string(copy->name()), std::string(parent_of(copy->path)), false);
      else if (is_libpython(base_name(name)))
        add_unique(patch_of(file).removed, name);
      else
        bundle_for(load, file, *missing);
    }
    const bool clear_stack =
        options_.clear_executable_stack && load.role != Role::program && asks_for_stack(*file.elf());
    if (clear_stack) patch_of(file).clear_executable_stack = true;
    if (options_.strip) patch_of(file).strip = true;
  }

  void bundle_for(const Load& load, const File& file, const MissingLibrary& missing) {
    const RuleSettings settings;
    const Absence absence = classify_absence({tree_, scene_, needs_, settings, {}}, Platform::Kind::tag,
                                             resolution_, load, missing);
    const bool from_package = absence.kind == Absence::Kind::external && absence.severity == Severity::note;
    const bool by_own_path =
        from_package && std::ranges::any_of(missing.trail, [&](const Attempt& attempt) {
          const std::string folder = normal_path(attempt.place);
          return is_within(folder, tree_.site_packages) && !tree_.folders.contains(folder);
        });
    const File* library = find(missing.name, *file.elf(), "");
    if (library == nullptr ? from_package : by_own_path && belongs_to_a_sibling(*library, missing.name))
      return;
    if (library == nullptr) throw not_found(missing.name, file.member);
    if (!contains(plan_.excluded, missing.name))
      link(file, missing.name, bundle(*library), installed_path(folder_, tree_.site_packages), true);
  }

  // A path into a sibling wheel serves that wheel's libraries, even if this machine has a copy too. It says
  // nothing of the other libraries that the same file needs.
  bool belongs_to_a_sibling(const File& library, const std::string& name) const {
    return find_site_library(name) != nullptr || requirement_for(name, tree_.wheel()) != nullptr ||
           mentions(library.path, "/site-packages/") || mentions(library.path, "/dist-packages/");
  }

  void link(const File& file, const std::string& old_name, const std::string& new_name,
            const std::string& folder, bool bundled) {
    // A script's way to site-packages differs between installations, so it moves there behind a shim.
    if (data_scheme_of(file.member) == "scripts" && (bundled || is_within(folder, tree_.site_packages)) &&
        !plan_.moved_scripts.contains(moved_name(file))) {
      plan_.moved_scripts[moved_name(file)] = file.member;
      if (auto earlier = plan_.patches.extract(file.member))
        plan_.patches[moved_name(file)] = std::move(earlier.mapped());
    }
    Patch& patch = patch_of(file);
    if (old_name != new_name) patch.replaced[old_name] = new_name;
    if (!patch.search_path) {
      patch.search_path = split_any(file.elf()->search_path().value_or(""), ":");
      std::erase_if(*patch.search_path, [](const std::string& entry) {
        return !entry.starts_with("$ORIGIN") && !entry.starts_with("${ORIGIN}");
      });
    }
    const std::string entry = origin_entry(installed_path(member_of(file), tree_.site_packages), folder);
    if (mentions(entry, Tree::any_python))
      throw Failure(
          fmt::format("cannot repair: {} installs outside site-packages and needs {} inside it, but the way "
                      "there differs between Pythons; tag the wheel for one Python, or pass --exclude {}",
                      file.member, old_name, old_name));
    add_unique(*patch.search_path, entry);
  }

  // Returns the library's new name.
  std::string bundle(const File& library) {
    if (const auto known = new_names_.find(library.path); known != new_names_.end()) return known->second;
    const std::string name = new_names_[library.path] = hashed_name(library.path);
    const ElfFacts& elf = *library.elf();
    Patch patch{.soname = name,
                .clear_executable_stack = options_.clear_executable_stack && asks_for_stack(elf),
                .strip = options_.strip};
    if (elf.search_path()) patch.search_path = Strings();
    for (const std::string& needed : elf.needed) {
      if (is_libpython(needed)) patch.removed.push_back(needed);
      if (is_libpython(needed) || is_left_out(needed) || platform_->policy->library(needed) != nullptr)
        continue;
      // The folder it lies in stands for the DT_RPATH that it would have inherited.
      const File* next = find(needed, elf, parent_of(library.path));
      if (next == nullptr) throw not_found(needed, library.path);
      if (contains(plan_.excluded, needed)) continue;
      patch.replaced[needed] = bundle(*next);
      patch.search_path = {"$ORIGIN"};
    }
    plan_.bundled[join_path(folder_, name)] = library.path;
    plan_.patches[join_path(folder_, name)] = std::move(patch);
    return name;
  }

  // As in auditwheel, a file's own search path comes before the library path.
  const File* find(const std::string& name, const ElfFacts& requester, std::string_view origin) {
    Strings folders;
    for (const std::string& entry : split_any(requester.search_path().value_or(""), ":"))
      if (!origin.empty() || !mentions(entry, "ORIGIN"))
        folders.push_back(expand_tokens(entry, origin, platform_->traits).value_or(""));
    append(folders, options_.extra_folders);
    append(folders, options_.search_folders.value_or(Strings()));
    Strings paths;
    if (name.starts_with('/')) paths.push_back(name);
    for (const std::string& folder : folders)
      if (!folder.empty()) paths.push_back(join_path(folder, name));
    for (const Place& place : machine_ ? machine_->default_places(name) : std::vector<Place>())
      paths.push_back(place.path);
    if (!origin.empty()) paths.push_back(join_path(origin, name));
    for (const std::string& path : paths) {
      const File* file = disk_.open(path).file;
      if (file != nullptr && file->is_native() && suits_architecture(*file->elf(), *needs_.architecture) &&
          (file->elf()->libc() == needs_.libc || file->elf()->libc() == Libc::none)) {
        if (glob_match_any(options_.exclude, file->path) || glob_match_any(options_.exclude, path))
          add_unique(plan_.excluded, name);
        return file;
      }
    }
    return nullptr;
  }

  bool is_left_out(const std::string& name) const {
    const SiteLibrary* site = find_site_library(name);
    return glob_match_any(options_.exclude, name) ||
           (site != nullptr && site->kind == SiteLibrary::Kind::driver);
  }

  bool asks_for_stack(const ElfFacts& elf) const {
    return elf.stack == ElfFacts::Stack::executable ||
           (elf.stack == ElfFacts::Stack::unmarked && needs_.architecture->stack_executable_by_default);
  }

  Failure not_found(const std::string& name, const std::string& requester) const {
    return Failure{
        fmt::format("cannot repair: {} needs {}, and no {} copy was found; put its folder on LD_LIBRARY_PATH "
                    "or --ldpaths, or pass --exclude {}",
                    requester, name, needs_.architecture->name, name)};
  }

  std::string moved_name(const File& file) const {
    return fmt::format("{}.scripts/{}", tree_.wheel()->name.project, file.name());
  }
  std::string member_of(const File& file) const {
    const auto moved = plan_.moved_scripts.find(moved_name(file));
    return moved != plan_.moved_scripts.end() && moved->second == file.member ? moved->first : file.member;
  }
  Patch& patch_of(const File& file) { return plan_.patches[member_of(file)]; }

  const Tree& tree_;
  const BundleOptions& options_;
  FileSystem disk_;
  Scene scene_;
  Needs needs_;
  std::string folder_;
  std::unique_ptr<Platform> platform_;
  Resolution resolution_;
  std::unique_ptr<Machine> machine_;
  std::map<std::string, std::string> new_names_;
  RepairPlan plan_;
};

}  // namespace

RepairPlan plan_repair(const Tree& tree, const std::optional<Policy>& policy, const BundleOptions& options) {
  return Planner(tree, policy, options).run();
}

}  // namespace wheelaudit
