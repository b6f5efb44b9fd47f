#include "wheelaudit/repair/plan.hpp"

#include "repair/opened_by_name.hpp"
#include "repair/sources.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/evidence.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/systems/linux/loader/resolve.hpp"
#include "wheelaudit/systems/linux/needs.hpp"
#include "wheelaudit/systems/linux/platform/search_path.hpp"

namespace wheelaudit::repair {

namespace {

std::string hashed_name(const std::string& path) {
  const std::string hash = "-" + sha256_of_file(path).substr(0, 8);
  const std::string_view name = base_name(path);
  const std::string_view stem = before(name, ".");
  return stem.ends_with(hash) ? std::string(name)
                              : fmt::format("{}{}{}", stem, hash, name.substr(stem.size()));
}

class Planner {
 public:
  Planner(const Tree& tree, const std::optional<systems::Policy>& policy, const BundleOptions& options)
      : tree_(tree),
        options_(options),
        installation_(tree, disk_),
        needs_(systems::find_linux_needs(installation_, {})),
        folder_(tree.wheel()->name.project + options.folder_suffix),
        platform_(systems::make_table_platform(
            analysis::Platform::Kind::tag, "",
            policy.value_or(needs_->any_linux().policy.value_or(systems::Policy())))),
        graph_(systems::resolve(installation_, *platform_, analysis::find_entry_points(tree, *platform_))),
        code_(tree, analysis::markers_for(tree, platform_.get())),
        evidence_(code_),
        providers_(installation_, evidence_,
                   {analysis::Platform::Kind::tag,
                    needs_->conventions,
                    {},
                    analysis::markers_for(tree, platform_.get())}),
        sources_(installation_, platform_->traits, options) {}

  RepairPlan run() {
    for (const systems::LinuxLoad& load : graph_->linux_loads)
      for (const analysis::LoadedObject& object : load.added())
        if (object.file->origin == File::Origin::input && formats::is_native_elf(*object.file))
          connect(load, object);
    drop_unsafe_search_paths();
    append(plan_.remarks, check_opened_by_name(code_, renamed_libraries()));
    return std::move(plan_);
  }

 private:
  Strings renamed_libraries() const {
    Strings names;
    for (const auto& [member, patch] : plan_.patches)
      for (const auto& [old_name, new_name] : patch.replaced)
        if (plan_.bundled.contains(join_path(folder_, new_name))) names.push_back(old_name);
    sort_unique(names);
    return names;
  }

  void connect(const systems::LinuxLoad& load, const analysis::LoadedObject& object) {
    const File& file = *object.file;
    refuse_filter_on_this_machine(file);
    for (const analysis::Dependency& dependency : object.dependencies) {
      const std::string name(dependency.name);
      const auto missing = std::ranges::find(load.missing_libraries, name, &analysis::MissingLibrary::name);
      if (missing == load.missing_libraries.end()) {
        if (dependency.object >= 0) bundle_in_place_of(*load.at(dependency.object).file, file, name);
      } else if (is_left_out(name)) {
        leave_to_the_site(load, object);
      } else if (const File* copy = missing->stand_in) {
        if ((sources_.is_found_by_default(file, name) && may_be_loaded_first(load, *copy)) ||
            !bundle_in_place_of(*copy, file, name))
          reconnect(file, name, *copy);
      } else if (python::is_libpython(base_name(name))) {
        add_unique(patch_of(file).removed, name);
      } else {
        bundle_for(load, object, *missing);
      }
    }
    const bool clear_stack = options_.clear_executable_stack && load.role != analysis::Role::program &&
                             formats::elf_of(file)->gets_executable_stack();
    if (clear_stack) patch_of(file).clear_executable_stack = true;
    if (options_.strip) patch_of(file).strip = true;
  }

  // Another module or Python code may bring in the wheel's own copy, which then wins over this machine's.
  bool may_be_loaded_first(const systems::LinuxLoad& load, const File& copy) {
    const auto finds_it = [&](const analysis::Load& other) {
      return other.role != analysis::Role::program &&
             contains(other.added(), &copy, &analysis::LoadedObject::file) &&
             !contains(other.missing_libraries, &copy, &analysis::MissingLibrary::stand_in) &&
             (other.role == analysis::Role::extension || evidence_.opening_of(other.entry()));
    };
    if (load.role == analysis::Role::program) return evidence_.library_path_setting(copy.package).has_value();
    return load.role == analysis::Role::library || evidence_.opening_of(copy) ||
           evidence_.unknown_opening(copy.package) || std::ranges::any_of(graph_->loads, finds_it);
  }

  // What the loader takes from this machine, unless the tag or the user leaves it to the system.
  const File* to_bundle(const File& requester, const std::string& name) {
    if (is_never_bundled(name)) return nullptr;
    const analysis::LoadedObject* library = sources_.find(requester, name);
    if (library == nullptr || library->file->origin == File::Origin::input) return nullptr;
    return is_excluded_by_path(*library, name) ? nullptr : library->file;
  }

  // A file of the wheel may have the name of the library that the loader takes, and be another one.
  bool bundle_in_place_of(const File& own, const File& requester, const std::string& name) {
    if (own.origin != File::Origin::input) return false;
    const bool python_loads_it =
        formats::is_native_elf(own) && formats::elf_of(own)->soname == name && evidence_.opening_of(own);
    if (python_loads_it) return false;
    const File* library = to_bundle(requester, name);
    if (library == nullptr) return false;
    add_unique(plan_.remarks, fmt::format("the loader takes {}, which differs from the wheel's {}",
                                          library->path, own.member));
    link(requester, name, bundle(*library), bundle_folder(), true);
    return true;
  }

  void reconnect(const File& requester, const std::string& name, const File& own) {
    const analysis::LoadedObject* loaded = sources_.find(requester, name);
    const File& library =
        loaded != nullptr && loaded->file->origin == File::Origin::input ? *loaded->file : own;
    add_unique(plan_.remarks, fmt::format("connecting the wheel's own {}", library.member));
    link(requester, name, std::string(library.name()), std::string(parent_of(library.path)), false);
  }

  // A bundled library gets a new name, and patchelf cannot write that into DT_FILTER or DT_AUXILIARY.
  void refuse_filter_on_this_machine(const File& file) {
    for (const Strings* names : {&formats::elf_of(file)->filters, &formats::elf_of(file)->auxiliary_filters})
      for (const std::string& name : *names)
        if (const File* library = to_bundle(file, name))
          throw Failure(
              fmt::format("cannot repair: {} is a filter on {}, which patchelf cannot connect; put both into "
                          "the wheel, or pass --exclude {}",
                          file.member, library->path, name));
  }

  // The search paths that lead to it may be how the site's library is found.
  void leave_to_the_site(const systems::LinuxLoad& load, const analysis::LoadedObject& requester) {
    for (const analysis::LoadedObject* object = &requester; object->parent >= 0;
         object = &load.at(object->parent))
      needs_its_search_path_.insert(object->file);
    needs_its_search_path_.insert(&load.entry());
  }

  // A file that is patched for another reason has lost them already.
  void drop_unsafe_search_paths() {
    for (const File* file : tree_.binaries) {
      if (!formats::is_native_elf(*file) || !formats::elf_of(*file)->search_path() ||
          needs_its_search_path_.contains(file))
        continue;
      const auto patched = plan_.patches.find(member_of(*file));
      if (patched != plan_.patches.end() && patched->second.search_path) continue;
      Strings safe;
      const std::vector<std::string_view> entries = split(*formats::elf_of(*file)->search_path(), ':');
      for (const std::string_view entry : entries)
        if (const systems::SearchEntry kind = systems::kind_of_search_entry(entry);
            kind == systems::SearchEntry::from_origin || kind == systems::SearchEntry::customary)
          safe.emplace_back(entry);
      if (safe.size() < entries.size() && !formats::elf_of(*file)->search_path()->empty())
        plan_.tidied[member_of(*file)] = {.search_path = safe,
                                          .as_runpath = formats::elf_of(*file)->runpath.has_value()};
    }
  }

  void bundle_for(const systems::LinuxLoad& load, const analysis::LoadedObject& object,
                  const analysis::MissingLibrary& missing) {
    const File& file = *object.file;
    const analysis::Provider& provider = providers_.of(load, missing);
    const bool from_package =
        provider.kind() == analysis::Provider::Kind::external && provider.severity() == Severity::note;
    const bool by_own_path =
        from_package && std::ranges::any_of(missing.trail, [&](const analysis::Attempt& attempt) {
          const std::string folder = normal_path(attempt.place);
          return is_within(folder, tree_.site_packages) && !tree_.folders.contains(folder);
        });
    const analysis::LoadedObject* library = sources_.find(file, missing.name);
    const bool left_to_sibling =
        library == nullptr ? from_package : by_own_path && belongs_to_a_sibling(*library->file, missing.name);
    if (left_to_sibling || (library != nullptr && is_excluded_by_path(*library, missing.name))) {
      leave_to_the_site(load, object);
      return;
    }
    if (library == nullptr) throw not_found(missing.name, file.member);
    if (library->file->origin == File::Origin::input)
      reconnect(file, missing.name, *library->file);
    else
      link(file, missing.name, bundle(*library->file), bundle_folder(), true);
  }

  std::string bundle_folder() const { return packaging::installed_path(folder_, tree_.site_packages); }

  // A path into a sibling wheel serves that wheel's libraries, even if this machine has a copy too. It says
  // nothing of the other libraries that the same file needs.
  bool belongs_to_a_sibling(const File& library, const std::string& name) const {
    return analysis::find_site_library(name) != nullptr ||
           analysis::requirement_for(name, tree_.wheel()) != nullptr ||
           mentions(library.path, "/site-packages/") || mentions(library.path, "/dist-packages/");
  }

  void link(const File& file, const std::string& old_name, const std::string& new_name,
            const std::string& folder, bool bundled) {
    // A script's way to site-packages differs between installations, so it moves there behind a shim.
    if (packaging::data_scheme_of(file.member) == "scripts" &&
        (bundled || is_within(folder, tree_.site_packages)) &&
        !plan_.moved_scripts.contains(moved_name(file))) {
      if (tree_.find(packaging::installed_path(moved_name(file), tree_.site_packages)) != nullptr)
        throw Failure(fmt::format("cannot repair: {} has to move to {}, which the wheel already has",
                                  file.member, moved_name(file)));
      plan_.moved_scripts[moved_name(file)] = file.member;
      if (auto earlier = plan_.patches.extract(file.member))
        plan_.patches[moved_name(file)] = std::move(earlier.mapped());
    }
    Patch& patch = patch_of(file);
    if (old_name != new_name) patch.replaced[old_name] = new_name;
    if (!patch.search_path) {
      patch.search_path = split_any(formats::elf_of(file)->search_path().value_or(""), ":");
      std::erase_if(*patch.search_path, std::not_fn(systems::starts_at_origin));
    }
    const std::string entry =
        systems::origin_entry(packaging::installed_path(member_of(file), tree_.site_packages), folder);
    if (mentions(entry, Tree::any_python))
      throw Failure(
          fmt::format("cannot repair: {} installs outside site-packages and needs {} inside it, but the way "
                      "there differs between Pythons; tag the wheel for one Python, or pass --exclude {}",
                      file.member, old_name, old_name));
    add_unique(*patch.search_path, entry);
  }

  // Returns the library's new name.
  std::string bundle(const File& library) {
    if (const auto* known = find_in(new_names_, library.path)) return *known;
    require_usable(library);
    refuse_filter_on_this_machine(library);
    const std::string name = new_names_[library.path] = hashed_name(library.path);
    const formats::ElfFacts& elf = *formats::elf_of(library);
    Patch patch{.soname = name,
                .clear_executable_stack = options_.clear_executable_stack && elf.gets_executable_stack(),
                .strip = options_.strip};
    if (elf.search_path()) patch.search_path = Strings();
    for (const std::string& needed : elf.needed) {
      if (python::is_libpython(needed)) patch.removed.push_back(needed);
      if (is_never_bundled(needed)) continue;
      const analysis::LoadedObject* next = sources_.find(library, needed);
      if (next != nullptr && is_excluded_by_path(*next, needed)) continue;
      // What the wheel holds itself is connected, and not bundled a second time.
      const File* file = next != nullptr ? next->file : installation_.meant_by(library, needed);
      if (file == nullptr) throw not_found(needed, library.path);
      const bool own = file->origin == File::Origin::input;
      patch.replaced[needed] = own ? std::string(file->name()) : bundle(*file);
      if (!patch.search_path) patch.search_path.emplace();
      const std::string folder = own ? std::string(parent_of(file->path)) : bundle_folder();
      add_unique(*patch.search_path, systems::origin_entry(join_path(bundle_folder(), name), folder));
    }
    plan_.bundled[join_path(folder_, name)] = library.path;
    plan_.patches[join_path(folder_, name)] = std::move(patch);
    return name;
  }

  // The loader stops at the first file of the name, whatever it is.
  void require_usable(const File& library) const {
    const systems::LoaderTraits& traits = platform_->traits;
    if (!formats::is_native_elf(library) ||
        !systems::suits_architecture(*formats::elf_of(library), *traits.architecture))
      throw Failure(fmt::format("cannot repair: the search finds {}, which is no sound {} library",
                                library.member, traits.architecture->name));
    if (const Libc libc = formats::elf_of(library)->libc(); libc != Libc::none && libc != traits.libc)
      throw Failure(fmt::format("cannot repair: the search finds {}, which is built for {}, not {}",
                                library.member, name_of(libc), name_of(traits.libc)));
  }

  bool is_excluded_by_path(const analysis::LoadedObject& library, const std::string& name) {
    const bool excluded = glob_match_any(options_.exclude, library.file->path) ||
                          glob_match_any(options_.exclude, std::string(library.path));
    if (excluded) add_unique(plan_.excluded, name);
    return excluded;
  }

  bool is_left_out(const std::string& name) const {
    const analysis::SiteLibrary* site = analysis::find_site_library(name);
    return glob_match_any(options_.exclude, name) ||
           (site != nullptr && site->kind == analysis::SiteLibrary::Kind::driver);
  }

  bool is_never_bundled(const std::string& name) const {
    return python::is_libpython(name) || is_left_out(name) || platform_->policy->library(name) != nullptr;
  }

  Failure not_found(const std::string& name, const std::string& requester) const {
    return Failure{
        fmt::format("cannot repair: {} needs {}, and no {} copy was found; put its folder on LD_LIBRARY_PATH "
                    "or --ldpaths, or pass --exclude {}",
                    requester, name, needs_->architecture->name, name)};
  }

  std::string moved_name(const File& file) const {
    return fmt::format("{}.scripts/{}", tree_.wheel()->name.project, file.name());
  }
  std::string member_of(const File& file) const {
    return value_or(plan_.moved_scripts, moved_name(file), "") == file.member ? moved_name(file)
                                                                              : file.member;
  }
  Patch& patch_of(const File& file) { return plan_.patches[member_of(file)]; }

  const Tree& tree_;
  const BundleOptions& options_;
  analysis::FileSystem disk_;
  analysis::Installation installation_;
  std::unique_ptr<const systems::LinuxNeeds> needs_;
  std::string folder_;
  std::unique_ptr<systems::LinuxPlatform> platform_;
  std::unique_ptr<const systems::LinuxLoadGraph> graph_;
  python::Code code_;
  python::Evidence evidence_;
  analysis::Providers providers_;
  LibrarySources sources_;
  std::set<const File*> needs_its_search_path_;
  std::map<std::string, std::string> new_names_;
  RepairPlan plan_;
};

}  // namespace

RepairPlan plan_repair(const Tree& tree, const std::optional<systems::Policy>& policy,
                       const BundleOptions& options) {
  return Planner(tree, policy, options).run();
}

}  // namespace wheelaudit::repair
