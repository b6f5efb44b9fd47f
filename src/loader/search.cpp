#include "wheelaudit/loader/search.hpp"

#include "wheelaudit/loader/mapping.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

// When it looks for a library to bundle, a file's DT_RUNPATH comes before the library path, as in auditwheel.
// The working directory is known then. And where the loader would give up and the wheel has no copy, the
// folders of those who need the library are tried.
class Search {
 public:
  Search(const Scene& scene, const Platform& platform, const Load& load, int requester,
         const std::string& name, bool find_rivals)
      : scene_(scene),
        platform_(platform),
        load_(load),
        requester_(load.at(requester)),
        name_(name),
        find_rivals_(find_rivals),
        result_{.missing = {.requester = requester, .name = name}} {}

  SearchResult run() {
    const bool musl = platform_.traits.libc == Libc::musl;
    if (!musl && !mentions(name_, "/") && mentions(name_, "$"))
      name_ = expand_tokens(name_, parent_of(requester_.path), platform_.traits).value_or(name_);
    if (mentions(name_, "/"))
      open_by_path();
    else if (musl)
      search_as_musl();
    else
      search_as_glibc();
    if (platform_.bundling_from && result_.candidates.empty()) try_where_it_was_linked();
    return std::move(result_);
  }

 private:
  bool done() const { return !result_.candidates.empty() && !find_rivals_; }

  void search_as_glibc() {
    const ElfFacts& elf = *elf_of(*requester_.file);
    if (!elf.runpath) {
      for_each_ancestor([&](const Object& object, const ElfFacts& facts) {
        if (facts.rpath && !facts.runpath) try_path_list(*facts.rpath, object, Via::rpath);
      });
    }
    if (elf.runpath && platform_.bundling_from) try_path_list(*elf.runpath, requester_, Via::runpath);
    try_library_path();
    if (elf.runpath) try_path_list(*elf.runpath, requester_, Via::runpath);
    try_defaults(elf.no_default_folders);
  }

  void search_as_musl() {
    if (platform_.bundling_from)
      try_path_list(elf_of(*requester_.file)->search_path().value_or(""), requester_, Via::runpath);
    try_library_path();
    for_each_ancestor([&](const Object& object, const ElfFacts& facts) {
      const std::string list = facts.search_path().value_or("");
      const Via via = facts.runpath ? Via::runpath : Via::rpath;
      if (expand_tokens(list, "", platform_.traits))
        try_path_list(list, object, via);
      else
        note(list, via, "musl drops a list that has a token other than $ORIGIN");
    });
    try_defaults(false);
  }

  void try_where_it_was_linked() {
    if (scene_.meant_by(*requester_.file, name_) != nullptr) return;
    for_each_ancestor([&](const Object& object, const ElfFacts& facts) {
      try_path_list(facts.search_path().value_or(""), object, Via::runpath);
    });
    if (!done() && !requester_.travels)
      try_folder(std::string(parent_of(requester_.file->path)), Via::runpath, false);
  }

  // The requester, each object that led to it, and at last the executable.
  template <class Visit>
  void for_each_ancestor(Visit visit) {
    for (const Object* object = &requester_; !done(); object = &load_.at(object->parent)) {
      visit(*object, *elf_of(*object->file));
      if (object->parent < 0) return;
    }
  }

  void open_by_path() {
    const bool musl = platform_.traits.libc == Libc::musl;
    const auto path = musl ? name_ : expand_tokens(name_, parent_of(requester_.path), platform_.traits);
    if (path && path->starts_with('/'))
      try_file({*path, Via::path}, starts_at_origin(name_) && requester_.travels);
    else if (path && platform_.bundling_from)
      try_file({join_path(*platform_.bundling_from, *path), Via::path}, false);
    else
      note(name_, Via::path, "depends on the working directory");
  }

  void try_path_list(const std::string& list, const Object& owner, Via via) {
    if (list.empty() || !tried_lists_.insert(fmt::format("{}\n{}", parent_of(owner.path), list)).second)
      return;
    const bool musl = platform_.traits.libc == Libc::musl;
    const std::string entries = musl ? replace_all(list, "\n", ":") : list;
    for (const std::string_view entry : split(entries, ':')) {
      if (done()) return;
      const auto folder = expand_tokens(entry, parent_of(owner.path), platform_.traits);
      if (!folder)
        note(std::string(entry), via, "differs between machines");
      else if (!folder->starts_with('/') && platform_.bundling_from)
        try_folder(join_path(*platform_.bundling_from, *folder), via, false);
      else if (!folder->starts_with('/'))
        note(std::string(entry.empty() ? "." : entry), via, "depends on the working directory");
      else
        try_folder(*folder, via, starts_at_origin(entry) && owner.travels);
    }
  }

  void try_library_path() {
    // Here $ORIGIN is the program's folder.
    const Object& program = load_.objects[0];
    for (const std::string& entry : platform_.library_path) {
      if (done()) return;
      const auto folder = platform_.traits.libc == Libc::musl
                              ? entry
                              : expand_tokens(entry, parent_of(program.path), platform_.traits);
      if (folder && folder->starts_with('/') && (!starts_at_origin(entry) || program.path.starts_with('/')))
        try_folder(*folder, Via::library_path, starts_at_origin(entry) && program.travels);
      else
        note(entry, Via::library_path, "what it stands for is unknown");
    }
  }

  void try_defaults(bool without_system_folders) {
    if (!result_.candidates.empty()) return;
    const std::vector<Place> places = platform_.default_places(name_);
    for (const Place& place : places) {
      const bool in_system_folder = std::ranges::any_of(places, [&](const Place& other) {
        return other.via == Via::system && is_within(place.path, parent_of(other.path));
      });
      if (!result_.candidates.empty() || (without_system_folders && in_system_folder)) continue;
      if (place.via == Via::system)
        try_folder(std::string(parent_of(place.path)), place.via, false);
      else
        try_file(place, false);
    }
  }

  void try_folder(const std::string& folder, Via via, bool travels) {
    for (const std::string& subfolder : platform_.traits.subfolders) {
      const std::string path = join_path(join_path(folder, subfolder), name_);
      if (!done() && source_for(path, travels).open(path).file != nullptr) try_file({path, via}, travels);
    }
    if (done()) return;
    try_file({join_path(folder, name_), via}, travels);
    const std::string twin = twin_folder(folder);
    if (!result_.candidates.empty() || twin.empty()) return;
    const File* nearby = source_for(twin, travels).open(join_path(twin, name_)).file;
    if (nearby != nullptr && why_skipped(*nearby, platform_.traits).empty()) result_.missing.nearby = twin;
  }

  // An absolute path into a tree on disk leads to the tree, on any platform.
  bool is_in_scene(const std::string& path, bool travels) const {
    const Tree& tree = scene_.tree();
    return travels || (tree.is_on_disk() && (tree.kind == InputKind::elf ? path == tree.files[0].path
                                                                         : is_within(path, tree.root)));
  }

  const FileSource& source_for(const std::string& path, bool travels) const {
    return is_in_scene(path, travels) ? static_cast<const FileSource&>(scene_) : platform_;
  }

  void try_file(const Place& place, bool travels) {
    static const File folder_in_the_way{
        .member = "a folder of that name", .size = UINT32_MAX, .origin = File::Origin::machine};
    const Found found = source_for(place.path, travels).open(place.path);
    const File* file = found.status == Found::Status::folder ? &folder_in_the_way : found.file;
    const std::string skipped = file != nullptr ? why_skipped(*file, platform_.traits) : "";
    if (file != nullptr && skipped.empty()) {
      if (result_.candidates.empty()) result_.travels = is_in_scene(place.path, travels);
      if (std::ranges::count(result_.candidates, file, &Candidate::file) == 0)
        result_.candidates.push_back({file, place});
      return;
    }
    if (found.status == Found::Status::unknown) result_.missing.uncertain = true;
    if (skipped.ends_with("-bit")) result_.missing.wrong_class = true;
    note(place.via == Via::path ? place.path : std::string(parent_of(place.path)), place.via,
         found.status == Found::Status::unknown ? "unknown"
         : skipped.empty()                      ? ""
                                                : "passed over: " + skipped);
  }

  void note(std::string place, Via via, std::string outcome) {
    result_.missing.trail.push_back({std::move(place), via, std::move(outcome)});
  }

  const Scene& scene_;
  const Platform& platform_;
  const Load& load_;
  const Object& requester_;
  std::string name_;
  bool find_rivals_;
  std::unordered_set<std::string> tried_lists_;
  SearchResult result_;
};

}  // namespace

SearchResult search_library(const Scene& scene, const Platform& platform, const Load& load, int requester,
                            const std::string& name, bool find_rivals) {
  return Search(scene, platform, load, requester, name, find_rivals).run();
}

std::string find_copy_with_version(const Platform& platform, const std::string& library,
                                   const std::string& version) {
  Strings paths;
  for (const Strings* folders : {&platform.library_path, &platform.other_folders}) {
    for (const std::string& folder : *folders) {
      paths.push_back(join_path(folder, library));
      if (!twin_folder(folder).empty()) paths.push_back(join_path(twin_folder(folder), library));
    }
  }
  for (const Place& place : platform.default_places(library)) paths.push_back(place.path);
  for (const std::string& path : paths) {
    const File* file = platform.open(path).file;
    if (file != nullptr && file->is_native() && why_skipped(*file, platform.traits).empty() &&
        contains(elf_of(*file)->version_definitions, version))
      return path;
  }
  return "";
}

}  // namespace wheelaudit
