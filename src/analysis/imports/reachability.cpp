// The loads. walks.cpp replays the imports, and breakages.cpp has what is lost with each binary.
#include "wheelaudit/analysis/imports/reachability.hpp"

namespace wheelaudit::analysis {

namespace {

bool misses_a_copy(const Load& load) {
  return std::ranges::any_of(load.missing_libraries, &MissingLibrary::stand_in);
}

bool may_python_make(const Load& load) { return load.role != Role::program && load.role != Role::copy; }

}  // namespace

Reachability::Reachability(const Installation& installation, const Platform& platform, Loader& loader,
                           const NativeEntryPoints& entry_points, ProviderTerms terms, Impacts impacts)
    : installation_(installation),
      tree_(installation.tree()),
      platform_(platform),
      code_(installation.code(terms.markers)),
      evidence_(code_),
      providers_(installation, evidence_, std::move(terms)),
      impacts_(impacts) {
  Loads alone = load_each(entry_points, loader);
  dlopen_model_.emplace(installation, platform, loader, alone, providers_);
  const bool must_replay = tree_.is_complete() || asks_what_may_fail();
  if (providers_.terms().conventions.searches_added_folders && !must_replay) load_after_preludes(alone);
  for (const Load* load : alone) {
    if (tree_.is_complete() && may_python_make(*load) && load->succeeds != true)
      failing_.insert(load->entry().package);
    if (!dlopen_model_->works(*load) ||
        (tree_.is_complete() && load->role == Role::extension && dlopen_model_->effects().has_any(*load)))
      troubled_.insert(load->entry().package);
  }
  followed_ = troubled_;
  is_replayed_ =
      tree_.kind != InputKind::elf && (must_replay || can_order_matter(alone) || opens_the_unexpected(alone));
  graph_ = loader.graph_of(is_replayed_ ? load_in_order(alone) : alone);
  providers_.set_graph(*graph_);
  if (!is_replayed_) return;
  for (const Load& load : graph_->loads)
    providers_.context_of(load).is_opened_by_python = requests_.of(load) != nullptr;
  for (const Requests::Absent& absent : requests_.absent)
    if (!is_fault_of_python(*absent.step) && absent.breakage.reach == Reach::import)
      absent_libraries_.push_back(absent);
}

void Reachability::load_after_preludes(Loads& alone) {
  const auto is_open = [](const Load* load) { return may_python_make(*load) && misses_a_copy(*load); };
  if (std::ranges::none_of(alone, is_open)) return;
  const TopRoots tops = find_top_roots(code_);
  Loads later = alone;
  Requests asked;
  size_t steps_left = limits::replay_steps;
  ImportMemo memo;
  Replay::Setting setting{code_, &*dlopen_model_, asked, memo, steps_left};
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
        if (const auto again =
                is_due(load) ? dlopen_model_->open(load->entry(), load->role, state) : DlopenModel::Outcome();
            again.works && !misses_a_copy(*again.load))
          load = again.load;
    };
    steps_left = limits::replay_steps / tops.packages.size();
    Replay replay(setting, &start_up);
    replay.run(root);
    if (steps_left > 0) setting.before_extensions(replay.state());
  }
  // If a prelude fails itself, only the whole replay can tell what follows.
  if (std::ranges::all_of(asked.asked, &Requests::Asked::works)) alone = std::move(later);
}

// A library that is simply not there stays so, whatever Python does first.
bool Reachability::may_python_matter(const Load& load) const {
  return impacts_ == Impacts::wanted || load.lacks_symbols || misses_a_copy(load);
}

// It can if a load lacks what another could bring, if two libraries go by one name, or if static TLS is
// short.
bool Reachability::can_order_matter(const Loads& alone) const {
  const OrderEffects& effects = dlopen_model_->effects();
  return effects.has_contested_name() || effects.is_tls_short() ||
         std::ranges::any_of(alone, [&](const Load* load) {
           return may_python_make(*load) && may_python_matter(*load) &&
                  (load->lacks_symbols || !dlopen_model_->works(*load) || misses_a_copy(*load));
         });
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
  return tree_.kind != InputKind::elf && std::ranges::any_of(tree_.files, [&](const File& file) {
           return file.may_open_own_files && std::ranges::any_of(code_.steps_on_import(file).steps, may_fail);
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
    if (knows_absence && step.kind == python::Step::Kind::find_library)
      found = found || !dlopen_model_->may_find_library(step.name);
  };
  for (const File& file : tree_.files)
    if (file.may_open_libraries && !found) for_each_step(code_.steps_of(file).steps, check);
  return found;
}

// `library-clash` tells of a load that another distribution has spoilt. The other rules see it as it is
// alone.
const Load& Reachability::load_to_report(const Requests::Asked& asked) {
  const Load& load = *asked.load;
  if (asked.works || !tree_.is_complete() || (!load.lacks_symbols && !load.is_refused)) return load;
  const Load& alone = dlopen_model_->load_alone(*asked.file, load.role);
  if (!dlopen_model_->works(alone)) return load;
  const auto is_of_a_distribution = [&](const DisplacedLibrary& each) {
    return load.opener_of(*each.rival).package != nullptr;
  };
  if (asked.file->package == nullptr ||
      std::ranges::none_of(find_displaced_libraries(load, alone), is_of_a_distribution))
    return load;
  clashes_.push_back({&alone, &asked});
  return alone;
}

Loads Reachability::load_in_order(const Loads& alone) {
  walk_tops();
  const auto is_settled = [&](const Load* load) {
    return !may_python_make(*load) || load->succeeds == true || !may_python_matter(*load) ||
           std::ranges::any_of(requests_.involving(load->entry()),
                               [](const Requests::Asked* asked) { return asked->works || asked->breakage; });
  };
  std::vector<const Package*> unsettled;
  for (const Load* load : alone)
    if (!is_settled(load)) unsettled.push_back(load->entry().package);
  code_.read_whole(unsettled);
  for (const Package* owner : unsettled) walk_others(owner);

  std::unordered_map<const File*, Loads> asked_by_entry;
  std::map<const Package*, ProcessState> hosts;
  for (const Requests::Asked& asked : requests_.asked) {
    if (asked.load == nullptr || requests_.is_tried_again(asked)) continue;
    add_unique(asked_by_entry[asked.file], &load_to_report(asked));
    ProcessState& host = hosts[asked.file->package];
    if (asked.works) {
      // Another distribution's libraries may have been opened for it.
      for (const LoadedObject& object :
           asked.load->opened().first(asked.load->first - asked.load->first_opened))
        if (object.file->package != asked.file->package && &asked.load->opener_of(object) == object.file &&
            host.libraries.find(object.file->path) == nullptr)
          dlopen_model_->keep({object.file, dlopen_model_->open(*object.file, Role::library, host).load},
                              host);
      dlopen_model_->keep({asked.file, asked.load}, host);
    }

    if (const python::SourceLine& line = providers_.context_of(*asked.load).opening_by_other_project;
        line.file != nullptr)
      host.dlopen_state.opening_by_other_project = line;
  }
  for (const Load* load : alone)
    if (load->role == Role::extension && !asked_by_entry.contains(&load->entry()) &&
        dlopen_model_->works(*load))
      dlopen_model_->keep({&load->entry(), load}, hosts[load->entry().package]);
  for (auto& [package, host] : hosts) host.dlopen_state.static_tls.clear();  // no one process has all that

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

const Breakage* Reachability::breakage_as_asked(const Load& load) const {
  const Requests::Asked* asked = requests_.of(load);
  return asked != nullptr && asked->breakage ? &*asked->breakage : nullptr;
}

Loads Reachability::global_loads() const {
  Loads loads;
  for (const Requests::Asked& asked : requests_.asked)
    if (asked.is_global && asked.works && asked.load != nullptr) loads.push_back(asked.load);
  return loads;
}

std::vector<ImportFault> Reachability::import_faults() const {
  if (tree_.is_complete()) return reached_import_faults(code_, requests_.absent);
  return find_suspected_faults(code_, model_for_replays(), Extent::all);
}

}  // namespace wheelaudit::analysis
