#include "systems/linux/loader/process.hpp"

#include "wheelaudit/systems/linux/platform/packages.hpp"

namespace wheelaudit::systems {

namespace {

// musl takes any such library for a second copy of itself.
bool is_a_libc(const File& file) {
  return formats::exports_symbol(file, formats::SymbolRequest("__libc_start_main", "", Libc::musl)) &&
         formats::exports_symbol(file, formats::SymbolRequest("stdin", "", Libc::musl));
}

}  // namespace

void Process::start(const File& executable, bool comes_with_input) {
  add({&executable, executable.path, -1, comes_with_input}, Use::run);
  const bool promised = executable.origin == File::Origin::promise;
  const std::string& interpreter =
      promised ? platform_.traits.interpreter : formats::elf_of(executable)->interpreter;
  global_scope_ = load.scope;
  if (interpreter.empty()) return;
  const bool own = comes_with_input && is_within(interpreter, installation_.tree().root) &&
                   installation_.tree().is_on_disk();
  const analysis::Found found = own                            ? installation_.open(interpreter)
                                : interpreter.starts_with('/') ? platform_.open(interpreter)
                                                               : analysis::Found();
  const File* loader = found.file;
  // Only a machine can have a loader in an unusual place.
  const bool may_exist = found.status == analysis::Found::Status::unknown &&
                         platform_.kind != analysis::Platform::Kind::distribution;
  if (loader == nullptr) load.interpreter_found = may_exist ? Answer::unknown : Answer::no;
  if (loader == nullptr || formats::elf_of(*loader) == nullptr)
    loader = platform_.open(platform_.traits.interpreter).file;
  if (loader != nullptr) loader_ = add({loader, interpreter, 0}, Use::start_up);
  for (const std::string& preload : platform_.preloads)
    map_library(0, preload, Use::start_up, Need::optional);
  map_dependencies(0, Use::start_up);
  global_scope_ = load.scope;
}

void Process::dlopen(const File& library, bool is_global) {
  if (load.first == 0) load.first_opened = load.objects.size();
  load.first = load.objects.size();
  load.scope = global_scope_;
  load.first_in_scope = load.scope.size();
  load.missing_libraries.clear();
  load.interpreter_found = Answer::yes;
  given_up_.clear();
  const int entry = add({&library, library.path, 0, library.origin != File::Origin::machine}, Use::dlopen);
  map_dependencies(load.first_in_scope, Use::dlopen);
  if (load.first > load.first_opened) list_libraries_of(entry);
  if (is_global) global_scope_ = load.scope;
}

// A library that an earlier dlopen mapped is not mapped again, but its symbols are in the scope all the same.
void Process::list_libraries_of(int entry) {
  std::vector<bool> is_listed(load.objects.size());
  for (const int index : load.scope) is_listed[static_cast<size_t>(index)] = true;
  for (auto position = std::ranges::find(load.scope, entry) - load.scope.begin();
       position < std::ssize(load.scope); ++position)
    for (const analysis::Dependency& dependency :
         load.at(load.scope[static_cast<size_t>(position)]).dependencies)
      if (dependency.object >= 0 && !is_listed[static_cast<size_t>(dependency.object)]) {
        is_listed[static_cast<size_t>(dependency.object)] = true;
        load.scope.push_back(dependency.object);
      }
}

int Process::add(const analysis::LoadedObject& object, Use use) {
  const auto index = static_cast<int>(load.objects.size());
  load.refusals.push_back(refusals_for(*object.file, platform_, use));
  by_file_.emplace(object.file, index);
  if (!musl_) {
    names.emplace(object.path, index);
    if (const formats::ElfFacts* elf = formats::elf_of(*object.file); elf != nullptr && !elf->soname.empty())
      names.emplace(elf->soname, index);
  }
  lineages_.push_back(searcher_.lineage_of(
      object, object.parent < 0 ? Searcher::no_lineage : lineages_[static_cast<size_t>(object.parent)]));
  load.objects.push_back(object);
  load.scope.push_back(index);
  has_dependencies_mapped_.push_back(false);
  return index;
}

int Process::add_once(const analysis::LoadedObject& object, Use use) {
  const auto known = by_file_.find(object.file);
  return known != by_file_.end() ? known->second : add(object, use);
}

// The scope grows while it is walked, and a filter's libraries come in at the place that is being looked at.
void Process::map_dependencies(size_t position, Use use) {
  std::vector<analysis::Dependency> dependencies;
  while (position < load.scope.size()) {
    const int index = load.scope[position];
    const formats::ElfFacts* elf = formats::elf_of(*load.at(index).file);
    if (elf == nullptr || has_dependencies_mapped_[static_cast<size_t>(index)]) {
      ++position;
      continue;
    }
    has_dependencies_mapped_[static_cast<size_t>(index)] = true;
    store_.count_lookups(elf->needed.size() + elf->filters.size() + elf->auxiliary_filters.size());
    dependencies.clear();
    for (const std::string& name : elf->needed) dependencies.push_back(map_library(index, name, use));
    if (!musl_) map_filters(index, dependencies, use);
    load.objects[static_cast<size_t>(index)].dependencies =
        store_.keep_dependencies(*load.at(index).file, dependencies);
  }
}

void Process::map_filters(int filter, std::vector<analysis::Dependency>& dependencies, Use use) {
  const formats::ElfFacts& elf = *formats::elf_of(*load.at(filter).file);
  for (const Need need : {Need::required, Need::optional}) {
    for (const std::string& name : need == Need::required ? elf.filters : elf.auxiliary_filters) {
      const analysis::Dependency library = map_library(filter, name, use, need);
      if (library.object >= 0 || need == Need::required) dependencies.push_back(library);
      const auto place = std::ranges::find(load.scope, filter);
      if (const auto later = std::find(place, load.scope.end(), library.object); later != load.scope.end())
        std::rotate(place, later, later + 1);
    }
  }
}

analysis::Dependency Process::map_library(int requester, const std::string& name, Use use, Need need) {
  if (musl_ && loader_ >= 0 && is_loader_name(name, Libc::musl))
    return {name, loader_, analysis::Via::loaded};
  const auto search = [&](bool find_rivals) {
    return &searcher_.recall_or_search(load, requester, lineages_[static_cast<size_t>(requester)], name,
                                       find_rivals);
  };
  // Rivals matter only where a copy that comes with the input and one that does not could both be reached.
  const auto is_contested = [&] { return !installation_.named(name).empty(); };
  if (const auto* loaded = find_in(names, name)) {
    analysis::Dependency dependency{name, *loaded, analysis::Via::loaded};
    if (!load.at(*loaded).comes_with_input && is_contested()) add_rivals(dependency, *search(true));
    return dependency;
  }
  if (given_up_.contains(name)) return {name};

  const SearchResult* found = search(!platform_.library_path.empty());
  if (need == Need::optional &&
      (found->candidates.empty() || !can_be_mapped(*found->candidates[0].file, platform_.traits, use)))
    return {name};
  if (found->candidates.empty()) return give_up(found->missing, name, use);
  if (!found->comes_with_input && is_contested()) found = search(true);
  const auto& [file, place] = found->candidates.front();
  if (musl_ && loader_ >= 0 && is_a_libc(*file)) return {name, loader_, analysis::Via::loaded};
  analysis::Dependency dependency{
      name, add_once({file, store_.keep_path(*file, place.path), requester, found->comes_with_input}, use),
      place.via};
  if (!mentions(name, "$")) names.emplace(name, dependency.object);
  add_rivals(dependency, *found);
  return dependency;
}

analysis::Dependency Process::give_up(analysis::MissingLibrary missing, const std::string& name, Use use) {
  const analysis::LoadedObject& requester = load.at(missing.requester);
  missing.stand_in =
      requester.comes_with_input ? installation_.meant_by(*requester.file, base_name(name)) : nullptr;
  analysis::Dependency dependency{name};
  missing.is_packaged = is_packaged_library(name);
  if (missing.stand_in != nullptr) {
    dependency = {name, add_once({missing.stand_in, missing.stand_in->path, missing.requester, true}, use),
                  analysis::Via::stand_in};
    names.emplace(name, dependency.object);
  }
  given_up_.insert(name);
  load.missing_libraries.push_back(std::move(missing));
  return dependency;
}

void Process::add_rivals(analysis::Dependency& dependency, const SearchResult& found) const {
  for (const analysis::Candidate& candidate : found.candidates)
    if (candidate.file != load.at(dependency.object).file && formats::is_native_elf(*candidate.file))
      dependency.lost.push_back(candidate);
}

}  // namespace wheelaudit::systems
