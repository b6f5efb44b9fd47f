#include "systems/common/loader.hpp"

#include <numeric>

namespace wheelaudit::systems {

class PlainLoader::Process {
 public:
  Process(const PlainLoader& loader, PlainLoad& load)
      : loader_(loader), store_(*loader.store_), load_(load) {}

  void open(const File& file) {
    load_.first = load_.first_in_scope = load_.objects.size();
    load_.missing_libraries.clear();
    load_.unusable_libraries.clear();
    given_up_.clear();
    // A file that is there already keeps the libraries that it was given.
    if (const auto* known = find_in(by_file_, &file)) {
      load_.objects.push_back({&file, file.path, -1, true, load_.at(*known).dependencies});
      is_done_.push_back(true);
      return;
    }
    for (std::deque<std::pair<int, int>> pending{{add(file, -1), -1}}; !pending.empty();) {
      const auto [index, parent] = pending.front();
      pending.pop_front();
      if (is_done_[index]) continue;
      is_done_[index] = true;
      load_.objects[index].parent = parent;
      map_libraries_of(index);
      std::vector<std::pair<int, int>> next;
      for (const analysis::Dependency& dependency : load_.at(index).dependencies)
        if (dependency.object >= 0) next.emplace_back(dependency.object, index);
      pending.insert(loader_.manner_.is_breadth_first ? pending.end() : pending.begin(), next.begin(),
                     next.end());
    }
  }

 private:
  int add(const File& file, int parent) {
    const auto [known, is_new] = by_file_.try_emplace(&file, static_cast<int>(load_.objects.size()));
    if (!is_new) return known->second;
    const Slice* slice = loader_.platform_.slice_of(file);
    load_.objects.push_back({&file, file.path, parent, slice != nullptr});
    is_done_.push_back(slice == nullptr);
    if (slice != nullptr) by_name_.emplace(loader_.name_of_loaded(file, *slice), known->second);
    return known->second;
  }

  void map_libraries_of(int index) {
    const Slice& slice = *loader_.platform_.slice_of(*load_.at(index).file);
    store_.count_lookups(slice.needed.size() + slice.optional.size());
    std::vector<analysis::Dependency> dependencies;
    for (const std::string& name : slice.needed) dependencies.push_back(map_library(index, name, false));
    if (loader_.manner_.loads_optional)
      for (const std::string& name : slice.optional)
        if (analysis::Dependency dependency = map_library(index, name, true); dependency.object >= 0)
          dependencies.push_back(std::move(dependency));
    load_.objects[index].dependencies = store_.keep_dependencies(*load_.at(index).file, dependencies);
  }

  analysis::Dependency map_library(int requester, const std::string& name, bool is_optional) {
    if (const auto* failed = find_in(given_up_, name)) return *failed;
    // A name with a token for the requester's own place is always followed.
    if (const auto loaded = by_name_.find(name);
        loaded != by_name_.end() && !name.empty() && (!name.starts_with('@') || name.starts_with("@rpath/")))
      return {name, loaded->second, analysis::Via::loaded};
    LibrarySearch search(loader_.files_, loader_.platform_, name);
    loader_.search(load_, load_.at(requester), search);
    store_.count_lookups(search.trail.size());
    if (search.found) return {name, add(*search.found->file, requester), search.found->place.via};
    return is_optional ? analysis::Dependency{name} : given_up_[name] = give_up(requester, search);
  }

  analysis::Dependency give_up(int requester, LibrarySearch& search) {
    if (search.unusable != nullptr) {
      load_.unusable_libraries.push_back(search.unusable);
      return {search.name};
    }
    const File* copy = loader_.installation_.meant_by(*load_.at(requester).file, base_name(search.name));
    if (copy != nullptr && loader_.platform_.slice_of(*copy) == nullptr) copy = nullptr;
    load_.missing_libraries.push_back({.requester = requester,
                                       .name = search.name,
                                       .trail = store_.keep_trail(std::move(search.trail)),
                                       .may_be_on_library_path = search.may_be_on_library_path,
                                       .stand_in = copy});
    return copy != nullptr ? analysis::Dependency{search.name, add(*copy, requester), analysis::Via::stand_in}
                           : analysis::Dependency{search.name};
  }

  const PlainLoader& loader_;
  analysis::LoadStore& store_;
  PlainLoad& load_;
  std::vector<bool> is_done_;
  std::unordered_map<const File*, int> by_file_;
  std::unordered_map<std::string_view, int> by_name_;
  std::unordered_map<std::string_view, analysis::Dependency> given_up_;
};

const analysis::LoadedObject* PlainLoad::library_of(const analysis::LoadedObject& object,
                                                    std::string_view name) const {
  const auto found = std::ranges::find(object.dependencies, name, &analysis::Dependency::name);
  return found == object.dependencies.end() || found->object < 0 ? nullptr : &at(found->object);
}

const analysis::Load& PlainLoader::load(const File& file, analysis::Role role,
                                        std::span<const analysis::Preload> earlier,
                                        analysis::OwnFolder own_folder) {
  PlainLoad& load = store_->keep_load(PlainLoad());
  load.role = role;
  for (const analysis::Preload& preload : earlier)
    if (preload.file == nullptr) load.added_folders.emplace_back(preload.folder);
  Process process(*this, load);
  for (const analysis::Preload& preload : earlier)
    if (preload.file != nullptr) process.open(*preload.file);
  load.own_folder = own_folder;
  process.open(file);

  load.scope.resize(load.objects.size());
  std::iota(load.scope.begin(), load.scope.end(), 0);
  for (const int index : std::span(load.scope).subspan(load.first)) {
    const Slice* slice = platform_.slice_of(*load.at(index).file);
    if (slice == nullptr) continue;
    load.is_refused = load.is_refused || platform_.refuses(*slice);
    if (binds_) bind(load, index);
  }
  load.is_refused = load.is_refused || !load.absent_symbols.empty() || !load.unusable_libraries.empty();
  // What a tag does not promise, a machine may have all the same.
  if (load.is_refused || load.missing_libraries.empty()) load.succeeds = !load.is_refused;
  return load;
}

analysis::Found PlainLoader::find(const std::string& name) {
  const File* file = files_.at(name);
  return {file != nullptr ? analysis::Found::Status::file : analysis::Found::Status::unknown, file};
}

std::unique_ptr<analysis::LoadGraph> PlainLoader::graph_of(const analysis::Loads& loads) const {
  auto graph = std::make_unique<analysis::LoadGraph>();
  graph->store = store_;
  for (const analysis::Load* load : loads) graph->loads.emplace_back(*load);
  return graph;
}

}  // namespace wheelaudit::systems
