// The loads. breakages.cpp has what is lost with each.
#include "wheelaudit/analysis/imports/reachability.hpp"

namespace wheelaudit::analysis {

namespace {

bool misses_a_copy(const Load& load) {
  return std::ranges::any_of(load.missing_libraries, &MissingLibrary::stand_in);
}

}  // namespace

Reachability::Reachability(const Installation& installation, const Platform& platform, Loader& loader,
                           const NativeEntryPoints& entry_points, ProviderTerms terms)
    : tree_(installation.tree()),
      platform_(platform),
      code_(tree_, terms.markers),
      evidence_(code_),
      providers_(installation, evidence_, std::move(terms)) {
  Loads alone = load_each(entry_points, loader);
  dlopen_model_.emplace(platform, loader, alone, providers_);
  const bool may_fail = tree_.kind != InputKind::elf && asks_what_may_fail();
  if (providers_.terms().conventions.searches_added_folders && !may_fail) load_after_preludes(alone);
  has_trouble_ = std::ranges::any_of(alone, [&](const Load* load) { return !dlopen_model_->works(*load); });
  is_replayed_ =
      tree_.kind != InputKind::elf && (may_fail || can_order_matter(alone) || opens_the_unexpected(alone));
  graph_ = loader.graph_of(is_replayed_ ? load_in_order(alone) : alone);
  providers_.set_graph(*graph_);
  if (!is_replayed_) return;
  for (const Load& load : graph_->loads)
    providers_.context_of(load).is_opened_by_python = requests_.of(load) != nullptr;
  for (const Requests::Absent& absent : requests_.absent)
    if (absent.step->kind != python::Step::Kind::import_absent && absent.breakage.reach == Reach::import)
      absent_libraries_.push_back(absent);
}

void Reachability::load_after_preludes(Loads& alone) {
  const auto is_open = [](const Load* load) {
    return load->role != Role::program && load->role != Role::copy && misses_a_copy(*load);
  };
  if (std::ranges::none_of(alone, is_open)) return;
  const TopRoots tops = find_top_roots(code_);
  Loads later = alone;
  Requests asked;
  size_t steps_left = limits::replay_steps;
  Replay::Setting setting{code_, &*dlopen_model_, asked, steps_left};
  Replay start_up(setting);
  for (const Root& root : tops.at_start_up) start_up.run(root);
  for (const Root& root : tops.packages) {
    const auto is_due = [&](const Load* load) {
      return is_open(load) && (is_within(load->entry().path, root.module->folder) ||
                               contains(root.module->builds, &load->entry()));
    };
    if (std::ranges::none_of(alone, is_due)) continue;
    setting.before_extensions = [&](const ProcessState& state) {
      for (const Load*& load : later)
        if (const auto [again, works] =
                is_due(load) ? dlopen_model_->open(load->entry(), load->role, state) : DlopenModel::Outcome();
            works && !misses_a_copy(*again))
          load = again;
    };
    steps_left = limits::replay_steps / tops.packages.size();
    Replay replay(setting, &start_up);
    replay.run(root);
    if (steps_left > 0) setting.before_extensions(replay.state());
  }
  // If a prelude fails itself, only the whole replay can tell what follows.
  if (std::ranges::all_of(asked.asked, &Requests::Asked::works)) alone = std::move(later);
}

// It can if a load lacks what another could bring, or if two libraries go by one name.
bool Reachability::can_order_matter(const Loads& alone) const {
  std::unordered_map<std::string_view, const File*> by_name;
  for (const Load* load : alone) {
    if (load->role == Role::program || load->role == Role::copy) continue;
    if (load->lacks_symbols || !dlopen_model_->works(*load) || misses_a_copy(*load)) return true;
    for (const LoadedObject& object : load->added())
      for (const Dependency& dependency : object.dependencies)
        if (const File* file = dependency.object >= 0 ? load->at(dependency.object).file : nullptr;
            file != nullptr && by_name.try_emplace(dependency.name, file).first->second != file)
          return true;
  }
  return false;
}

// Code may narrow the search for DLLs, or name a file or a folder of its own package that is not there.
bool Reachability::asks_what_may_fail() const {
  const std::function<bool(const python::Step&)> may_fail = [&](const python::Step& step) {
    using enum python::Step::Kind;
    if (step.search != python::DllSearch() || step.kind == remove_folder) return true;
    if (step.kind == possibly) return false;
    return step.is_absent || (step.kind == add_folder && step.errors != 0) ||
           std::ranges::any_of(step.body, may_fail) || std::ranges::any_of(step.otherwise, may_fail);
  };
  return std::ranges::any_of(tree_.files, [&](const File& file) {
    return file.may_open_own_files && std::ranges::any_of(code_.steps_of(file).steps, may_fail);
  });
}

// Code may open a library that was loaded only as another's dependency, or one that is not there at all.
bool Reachability::opens_the_unexpected(const Loads& alone) const {
  std::unordered_set<const File*> entries;
  for (const Load* load : alone)
    if (load->role != Role::copy) entries.insert(&load->entry());
  const bool knows_absence = platform_.kind == Platform::Kind::machine;
  if (std::ranges::none_of(tree_.files, &File::may_open_libraries)) return false;
  const auto fails_alone = [&](const File* binary) {
    return !alone.empty() && !entries.contains(binary) && binary->is_native() &&
           !dlopen_model_->open(*binary, Role::library, ProcessState()).works;
  };
  if (!knows_absence && std::ranges::none_of(tree_.binaries, fails_alone)) return false;

  bool found = false;
  const auto check = [&](const python::Step& step, bool /*is_guarded*/) {
    found = found || std::ranges::any_of(step.libraries, fails_alone);
    if (knows_absence && step.kind == python::Step::Kind::open_outside && !step.name.empty())
      found = found || dlopen_model_->find(step.name, ProcessState()).status == Found::Status::absent;
  };
  for (const File& file : tree_.files)
    if (file.may_open_libraries && !found) for_each_step(code_.steps_of(file).steps, check);
  return found;
}

Loads Reachability::load_in_order(const Loads& alone) {
  walk_tops();
  const auto is_settled = [&](const Load* load) {
    return load->role == Role::program || load->role == Role::copy || load->succeeds == true ||
           std::ranges::any_of(requests_.involving(load->entry()),
                               [](const Requests::Asked* asked) { return asked->works || asked->breakage; });
  };
  if (!std::ranges::all_of(alone, is_settled)) walk_others();

  std::unordered_map<const File*, Loads> asked_by_entry;
  std::map<const Package*, ProcessState> hosts;
  for (const Requests::Asked& asked : requests_.asked) {
    if (asked.load == nullptr || requests_.is_tried_again(asked)) continue;
    asked_by_entry[asked.file].push_back(asked.load);
    ProcessState& host = hosts[asked.file->package];
    if (asked.works) dlopen_model_->keep({asked.file, asked.load}, host);
    if (const python::SourceLine& line = providers_.context_of(*asked.load).opening_by_other_project;
        line.file != nullptr)
      host.dlopen_state.opening_by_other_project = line;
  }
  for (const Load* load : alone)
    if (load->role == Role::extension && !asked_by_entry.contains(&load->entry()) &&
        dlopen_model_->works(*load))
      dlopen_model_->keep({&load->entry(), load}, hosts[load->entry().package]);

  Loads loads;
  for (const Load* load : alone) {
    const File& entry = load->entry();
    if (const auto asked = load->role == Role::program ? asked_by_entry.end() : asked_by_entry.find(&entry);
        asked != asked_by_entry.end())
      append(loads, std::exchange(asked->second, {}));
    else if (load->role == Role::library && load->succeeds != true)  // a plug-in is loaded into its host
      loads.push_back(dlopen_model_->open(entry, load->role, hosts[entry.package]).load);
    else
      loads.push_back(load);
  }
  for (const Requests::Asked& asked : requests_.asked)
    if (asked.load != nullptr) append(loads, std::exchange(asked_by_entry[asked.file], {}));
  return loads;
}

std::vector<const File*> Reachability::order_of_loading(std::string_view module) const {
  const TopRoots& tops = walk_tops();
  Requests requests;
  const Replay::Setting setting = setting_for(requests);
  Replay replay(setting);
  for (const Root& root : tops.packages)
    if (root.module->name == module) replay.run(root);
  std::vector<const File*> files;
  for (const Requests::Asked& asked : requests.asked)
    if (asked.load != nullptr)
      for (const LoadedObject& object : std::views::reverse(asked.load->added()))
        files.push_back(object.file);
  return files;
}

Replay::Setting Reachability::setting_for(ReplayObserver& observer, const File* lost) const {
  return {code_, &*dlopen_model_, observer, steps_left_, lost, !imports_ || imports_->follows_extensions()};
}

const TopRoots& Reachability::walk_tops() const {
  if (!tops_) walk_top_roots(setting_for(requests_), tops_.emplace(find_top_roots(code_)));
  return *tops_;
}

const ImportGraph& Reachability::walk_others() const {
  if (imports_) return *imports_;
  const TopRoots& tops = walk_tops();
  const ImportGraph& graph = imports_.emplace(code_, tops, has_trouble_);
  const auto is_unsettled = [&](const File& binary) {
    return std::ranges::none_of(requests_.involving(binary), [](const Requests::Asked* asked) {
      return asked->breakage && asked->breakage->reach == Reach::import;
    });
  };
  walk_other_roots(setting_for(requests_), tops, graph, graph.leading_to(is_unsettled));
  return graph;
}

}  // namespace wheelaudit::analysis
