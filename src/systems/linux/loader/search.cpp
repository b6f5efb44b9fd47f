#include "systems/linux/loader/search.hpp"

#include "systems/linux/loader/mapping.hpp"
#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

namespace {

// The loader opens a folder as it would a library, and fails when it reads. Which folder makes no difference.
const File& some_folder() {
  static const File folder{.member = "a folder of that name",
                           .origin = File::Origin::machine,
                           .has_size = false,
                           .is_folder = true};
  return folder;
}

std::string_view search_path_of(const formats::ElfFacts& elf) {
  const std::optional<std::string>& list = elf.search_path();
  return list ? std::string_view(*list) : std::string_view();
}

// When it looks for a library to bundle, a file's DT_RUNPATH comes before the library path, as in auditwheel.
// The working directory is known then. And where the loader would give up and the wheel has no copy, the
// folders of those who need the library are tried.
class Search {
 public:
  Search(const analysis::Installation& installation, const LinuxPlatform& platform,
         analysis::LoadStore& store, const LinuxLoad& load, int requester, const std::string& name,
         bool find_rivals)
      : installation_(installation),
        platform_(platform),
        store_(store),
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
    if (result_.candidates.empty()) result_.missing.trail = store_.keep_trail(std::move(trail_));
    return std::move(result_);
  }

 private:
  using Outcome = analysis::Attempt::Outcome;

  bool done() const { return !result_.candidates.empty() && !find_rivals_; }

  void search_as_glibc() {
    const formats::ElfFacts& elf = *formats::elf_of(*requester_.file);
    if (!elf.runpath) {
      for_each_ancestor([&](const analysis::LoadedObject& object, const formats::ElfFacts& facts) {
        if (facts.rpath && !facts.runpath) try_path_list(*facts.rpath, object, analysis::Via::rpath);
      });
    }
    if (elf.runpath && platform_.bundling_from)
      try_path_list(*elf.runpath, requester_, analysis::Via::runpath);
    try_library_path();
    if (elf.runpath) try_path_list(*elf.runpath, requester_, analysis::Via::runpath);
    try_defaults(elf.no_default_folders);
  }

  void search_as_musl() {
    if (platform_.bundling_from)
      try_path_list(search_path_of(*formats::elf_of(*requester_.file)), requester_, analysis::Via::runpath);
    try_library_path();
    for_each_ancestor([&](const analysis::LoadedObject& object, const formats::ElfFacts& facts) {
      const std::string_view list = search_path_of(facts);
      const analysis::Via via = facts.runpath ? analysis::Via::runpath : analysis::Via::rpath;
      if (expand_tokens(list, "", platform_.traits))
        try_path_list(list, object, via);
      else
        note(std::string(list), via, Outcome::list_dropped);
    });
    try_defaults(false);
  }

  void try_where_it_was_linked() {
    if (installation_.meant_by(*requester_.file, name_) != nullptr) return;
    for_each_ancestor([&](const analysis::LoadedObject& object, const formats::ElfFacts& facts) {
      try_path_list(search_path_of(facts), object, analysis::Via::runpath);
    });
    if (!done() && !requester_.comes_with_input)
      try_folder(std::string(parent_of(requester_.file->path)), analysis::Via::runpath, false);
  }

  // The requester, each object that led to it, and at last the executable.
  template <class Visit>
  void for_each_ancestor(Visit visit) {
    for (const analysis::LoadedObject* object = &requester_; !done(); object = &load_.at(object->parent)) {
      store_.count_symbol_lookups(1);
      visit(*object, *formats::elf_of(*object->file));
      if (object->parent < 0) return;
    }
  }

  void open_by_path() {
    const bool musl = platform_.traits.libc == Libc::musl;
    const auto path = musl ? name_ : expand_tokens(name_, parent_of(requester_.path), platform_.traits);
    if (path && path->starts_with('/'))
      try_file({*path, analysis::Via::path}, starts_at_origin(name_) && requester_.comes_with_input);
    else if (path && platform_.bundling_from)
      try_file({join_path(*platform_.bundling_from, *path), analysis::Via::path}, false);
    else
      note(name_, analysis::Via::path, Outcome::needs_working_directory);
  }

  // The list lies in the facts of its owner.
  void try_path_list(std::string_view list, const analysis::LoadedObject& owner, analysis::Via via) {
    if (list.empty() || !tried_lists_.emplace(parent_of(owner.path), list).second) return;
    const bool musl = platform_.traits.libc == Libc::musl;
    const std::string entries = musl ? replace_all(list, "\n", ":") : std::string(list);
    for (const std::string_view entry : split(entries, ':')) {
      if (done()) return;
      const auto folder = expand_tokens(entry, parent_of(owner.path), platform_.traits);
      if (!folder)
        note(std::string(entry), via, Outcome::varies_by_machine);
      else if (!folder->starts_with('/') && platform_.bundling_from)
        try_folder(join_path(*platform_.bundling_from, *folder), via, false);
      else if (!folder->starts_with('/'))
        note(std::string(entry.empty() ? "." : entry), via, Outcome::needs_working_directory);
      else
        try_folder(*folder, via, starts_at_origin(entry) && owner.comes_with_input);
    }
  }

  void try_library_path() {
    // Here $ORIGIN is the program's folder.
    const analysis::LoadedObject& program = load_.objects[0];
    for (const std::string& entry : platform_.library_path) {
      if (done()) return;
      const auto folder = platform_.traits.libc == Libc::musl
                              ? entry
                              : expand_tokens(entry, parent_of(program.path), platform_.traits);
      if (folder && folder->starts_with('/') && (!starts_at_origin(entry) || program.path.starts_with('/')))
        try_folder(*folder, analysis::Via::library_path, starts_at_origin(entry) && program.comes_with_input);
      else
        note(entry, analysis::Via::library_path, Outcome::unknown_folder);
    }
  }

  void try_defaults(bool without_system_folders) {
    if (!result_.candidates.empty()) return;
    const std::vector<analysis::Place> places = platform_.default_places(name_);
    for (const analysis::Place& place : places) {
      const bool in_system_folder = std::ranges::any_of(places, [&](const analysis::Place& other) {
        return other.via == analysis::Via::system && is_within(place.path, parent_of(other.path));
      });
      if (!result_.candidates.empty() || (without_system_folders && in_system_folder)) continue;
      if (place.via == analysis::Via::system)
        try_folder(std::string(parent_of(place.path)), place.via, false);
      else
        try_file(place, false);
    }
  }

  void try_folder(const std::string& folder, analysis::Via via, bool comes_with_input) {
    for (const std::string& subfolder : platform_.traits.subfolders) {
      const std::string path = join_path(join_path(folder, subfolder), name_);
      if (!done() && source_for(path, comes_with_input).open(path).file != nullptr)
        try_file({path, via}, comes_with_input);
    }
    if (done()) return;
    try_file({join_path(folder, name_), via}, comes_with_input);
    const std::string twin = twin_folder(folder);
    if (!result_.candidates.empty() || twin.empty()) return;
    const File* nearby = source_for(twin, comes_with_input).open(join_path(twin, name_)).file;
    if (nearby != nullptr && mismatch_of(*nearby, platform_.traits) == Mismatch::none)
      result_.missing.nearby = twin;
  }

  // An absolute path into a tree on disk leads to the tree, on any platform.
  bool is_in_installation(const std::string& path, bool comes_with_input) const {
    const Tree& tree = installation_.tree();
    return comes_with_input ||
           (tree.is_on_disk() &&
            (tree.kind == InputKind::elf ? path == tree.files[0].path : is_within(path, tree.root))) ||
           std::ranges::any_of(tree.python_path,
                               [&](const std::string& folder) { return is_within(path, folder); });
  }

  const analysis::FileSource& source_for(const std::string& path, bool comes_with_input) const {
    return is_in_installation(path, comes_with_input)
               ? static_cast<const analysis::FileSource&>(installation_)
               : platform_;
  }

  void try_file(const analysis::Place& place, bool comes_with_input) {
    const analysis::Found found = source_for(place.path, comes_with_input).open(place.path);
    const File* file = found.status == analysis::Found::Status::folder ? &some_folder() : found.file;
    if (file != nullptr && mismatch_of(*file, platform_.traits) == Mismatch::none) {
      if (result_.candidates.empty())
        result_.comes_with_input = is_in_installation(place.path, comes_with_input);
      if (!contains(result_.candidates, file, &analysis::Candidate::file))
        result_.candidates.push_back({file, place});
      return;
    }
    if (found.status == analysis::Found::Status::unknown) result_.missing.uncertain = true;
    const Outcome outcome = found.status == analysis::Found::Status::unknown ? Outcome::unknown
                            : file != nullptr                                ? Outcome::passed_over
                                                                             : Outcome::absent;
    note(place.via == analysis::Via::path ? place.path : std::string(parent_of(place.path)), place.via,
         outcome, file);
  }

  void note(std::string place, analysis::Via via, Outcome outcome, const File* passed_over = nullptr) {
    store_.count_lookups(1);
    trail_.push_back({std::move(place), via, outcome, passed_over});
  }

  const analysis::Installation& installation_;
  const LinuxPlatform& platform_;
  analysis::LoadStore& store_;
  const LinuxLoad& load_;
  const analysis::LoadedObject& requester_;
  std::string name_;
  bool find_rivals_;
  std::set<std::pair<std::string_view, std::string_view>> tried_lists_;  // each after its $ORIGIN
  std::vector<analysis::Attempt> trail_;
  SearchResult result_;
};

}  // namespace

SearchResult Searcher::search(const LinuxLoad& load, int requester, const std::string& name,
                              bool find_rivals) {
  return Search(installation_, platform_, store_, load, requester, name, find_rivals).run();
}

const SearchResult& Searcher::recall_or_search(const LinuxLoad& load, int requester, Lineage lineage,
                                               const std::string& name, bool find_rivals) {
  const analysis::LoadedObject& object = load.at(requester);
  const std::tuple question(lineage, object.path, object.comes_with_input, find_rivals);
  Latest& latest = latest_[&name];
  if (!latest.result || latest.question != question)
    latest = {question, search(load, requester, name, find_rivals)};
  latest.result->missing.requester = requester;
  return *latest.result;
}

Searcher::Lineage Searcher::lineage_of(const analysis::LoadedObject& object, Lineage of_parent) {
  const formats::ElfFacts* elf = formats::elf_of(*object.file);
  const std::string_view list = elf != nullptr ? search_path_of(*elf) : "";
  const SearchPath path(parent_of(object.path), list, elf != nullptr && elf->runpath,
                        object.comes_with_input);
  // The program counts even without a list, since its folder is the $ORIGIN of the library path.
  if (of_parent != no_lineage && (list.empty() || last_paths_[of_parent - 1] == path)) return of_parent;
  const auto [known, is_new] = lineages_.try_emplace({of_parent, path}, last_paths_.size() + 1);
  if (is_new) last_paths_.push_back(path);
  return known->second;
}

std::string find_copy_with_version(const LinuxPlatform& platform, const std::string& library,
                                   const std::string& version) {
  Strings paths;
  for (const Strings* folders : {&platform.library_path, &platform.other_folders}) {
    for (const std::string& folder : *folders) {
      paths.push_back(join_path(folder, library));
      if (!twin_folder(folder).empty()) paths.push_back(join_path(twin_folder(folder), library));
    }
  }
  for (const analysis::Place& place : platform.default_places(library)) paths.push_back(place.path);
  for (const std::string& path : paths) {
    const File* file = platform.open(path).file;
    if (file != nullptr && formats::is_native_elf(*file) &&
        mismatch_of(*file, platform.traits) == Mismatch::none &&
        contains(formats::elf_of(*file)->version_definitions, version))
      return path;
  }
  return "";
}

}  // namespace wheelaudit::systems
