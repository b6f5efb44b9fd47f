// Imports, and what is remembered of them.
#include "wheelaudit/analysis/imports/replay.hpp"

namespace wheelaudit::analysis {

using python::Module;
using python::Step;

ImportTrace& Replay::trace() {
  ++notes_;
  return frames_.back().trace;
}

void Replay::note_change(const void* cause) {
  changes_.insert(cause);
  trace().depends_on_order = true;
}

Replay::Epoch Replay::epoch() const {
  const ProcessState::DlopenState& dlopen_state = state_.dlopen_state;
  return {this, changes_.size() + cures_, dlopen_state.added_folders.size(), dlopen_state.imports_as_usual()};
}

// An import with more at stake has more to tell the observer.
int Replay::stake() const {
  if (root_->kind == Root::Kind::incidental) return -1;
  return guards_ > 0 ? 0 : static_cast<int>(doubt_from_ ? Root::Kind::module : root_->kind);
}

bool Replay::is_imported(const Module& module) const {
  const Imported* known = modules_.find(&module);
  return known != nullptr && !known->failure &&
         (known->region == nullptr || known->region->is_open() || region_ != nullptr);
}

Region* Replay::new_module_region() {
  return region_ != nullptr ? &state_.regions.emplace_back(region_) : nullptr;
}

bool Replay::is_in_lost_package(const Module& module) const {
  const Imported* parent = module.parent != nullptr ? modules_.find(module.parent) : nullptr;
  return module.parent != nullptr &&
         ((parent != nullptr && parent->failure) || is_in_lost_package(*module.parent));
}

// Puts into sys.modules what the memo has spared the replay.
void Replay::catch_up() {
  while (!passed_over_.empty()) {
    const std::span<const Step> steps = passed_over_.back();
    passed_over_.pop_back();
    for (const Step& step : steps) {
      for (const Module* module = step.kind == Step::Kind::import ? step.module : nullptr; module != nullptr;
           module = module->parent) {
        const ImportMemo::Entry* entry =
            modules_.find(module) == nullptr ? setting_.memo.find(*module) : nullptr;
        if (entry == nullptr || !entry->trace) continue;
        modules_[module] = {nullptr, entry->trace};
        if (module->source != nullptr)
          passed_over_.emplace_back(setting_.code.steps_on_import(*module->source).steps);
      }
    }
  }
}

Ending Replay::import_top_of(const Step& step) {
  const Module* top = step.module;
  while (top->parent != nullptr) top = top->parent;
  return import(*top, step.at);
}

// Python would run it again, which in a ring of guarded imports takes exponential time. It may end otherwise
// if the process has changed since it began, or if a module on the way to the failure is being imported by
// now.
bool Replay::fails_again(const Imported& known) const {
  if (!known.failure || known.begun_in != epoch() || guards_ == 0) return false;
  for (const Unmet& failure : known.failure->failures)
    for (const Unmet::Way* way = failure.way.get(); way != nullptr; way = way->onward.get())
      if (is_imported(*way->link.module)) return false;
  return true;
}

Ending Replay::import(const Module& module, const python::SourceLine& at) {
  // Nothing comes to a module but through its packages.
  if (!links_.empty() && links_.back().module->is_within(module) && is_imported(module)) return {};
  if (has_lost_package_ && is_in_lost_package(module)) {
    trace().depends_on_order = true;
    catch_up();
    if (is_imported(module)) return {};
  }
  if (module.parent != nullptr)
    if (Ending ending = import(*module.parent, at); !ending.is_normal()) return ending;
  setting_.memo.add_importer(&module, importer());
  return import_within_parent({&module, at});
}

Ending Replay::import_within_parent(const Link& link) {
  const Imported* known = modules_.find(link.module);
  if (is_imported(*link.module)) {
    static const ImportTrace not_yet_known;
    if (region_ != nullptr && known->region != nullptr) region_->take_in(*known->region);
    take_in(known->trace ? *known->trace : not_yet_known, link, known->waits_for);
    if (guards_ > 0 && known->trace && known->trace->has_failure)
      trace().depends_on_order = true;  // it was cured
    return {};
  }
  if (known != nullptr && fails_again(*known)) {
    Ending ending = *known->failure;
    take_in(*known->trace, link);
    for (Unmet& failure : ending.failures) failure = failure.through(link);
    return ending;
  }
  return recall(link) ? Ending() : import_anew(link);
}

bool Replay::recall(const Link& link) {
  const ImportMemo::Entry* entry = setting_.memo.find(*link.module);
  if (entry == nullptr || !entry->trace || entry->stake < stake()) return false;
  const ImportTrace& known = *entry->trace;
  if (!state_.dlopen_state.imports_as_usual() ||
      (known.misses_library && !state_.dlopen_state.searches_as_usual()) ||
      (known.has_failure && guards_ > 0))
    return false;
  modules_[link.module] = {new_module_region(), entry->trace};
  if (link.module->source != nullptr && link.module->builds.empty())
    passed_over_.emplace_back(setting_.code.steps_on_import(*link.module->source).steps);
  for (const Unmet& unmet : known.unmet)
    setting_.observer.saw_needed(unmet.request, breakage_of(unmet.through(link)));
  take_in(known, link);
  return true;
}

void Replay::take_in(const ImportTrace& inner, const Link& link, size_t waits_for) {
  if (inner.is_plain() && waits_for == none) return;
  ImportTrace& outer = trace();
  frames_.back().waits_for = std::min(frames_.back().waits_for, waits_for);
  outer.depends_on_order = outer.depends_on_order || inner.depends_on_order;
  outer.misses_library = outer.misses_library || inner.misses_library;
  if (guards_ > 0) return;
  outer.is_unsure = outer.is_unsure || (inner.is_unsure && !is_right_under_doubt());
  outer.has_failure =
      outer.has_failure || (inner.has_failure && (inner.unmet.empty() || !is_right_under_doubt()));
  for (const Unmet& unmet : inner.unmet) add_unmet(unmet.through(link));
}

Ending Replay::import_anew(const Link& link) {
  const Module& module = *link.module;
  const size_t first_waiting = waiting_.size();

  const size_t number = ++imports_begun_;
  const Epoch begun_in = epoch();
  Region* const region = new_module_region();
  Region* const outer_region = std::exchange(region_, region);
  modules_[&module] = {.region = region, .waits_for = number};
  links_.push_back(link);
  frames_.emplace_back();
  const Ending* outer = std::exchange(handling_, nullptr);
  std::vector<Detour> outer_detours = std::exchange(detours_, {});
  Ending ending = execute(module);
  // A module that gives up of its own accord is no fault of a binary, and what follows is still of interest.
  const bool gives_up = ending.errors != 0 && guards_ == 0 && ending.failures.empty();
  if (const Step* raise = gives_up && ending.errors != python::system_exit ? ending.raised_by : nullptr)
    suffer({{.step = raise,
             .may_be_made = setting_.memo.makers().may_have_patched(setting_.code, *raise->at.file)},
            raise->at});
  detours_ = std::move(outer_detours);
  handling_ = outer;
  region_ = outer_region;
  if (region != nullptr) region_->take_in(*region);
  Frame frame = std::move(frames_.back());
  frames_.pop_back();
  links_.pop_back();

  const bool fails = ending.errors != 0 && !gives_up;
  if (gives_up) frame.trace.is_unsure = frame.trace.has_failure = true;
  if (fails && waiting_.size() > first_waiting) frame.trace.depends_on_order = true;
  // What failed while it could come back to the unfinished module may now take another way.
  if (fails && frame.waits_for != none) changes_.insert(&module);
  if (frame.waits_for >= number) frame.waits_for = none;
  static const Trace plain = std::make_shared<ImportTrace>();
  const Trace seen = frame.trace.is_plain() ? plain : std::make_shared<ImportTrace>(std::move(frame.trace));
  take_in(*seen, link, frame.waits_for);

  modules_[&module] = {region, seen, frame.waits_for, fails ? std::make_shared<Ending>(ending) : nullptr,
                       begun_in};
  if (!fails) {
    imported_.push_back(&module);
    waiting_.emplace_back(&module, stake());
  }
  if (frame.waits_for == none) remember(module, seen, first_waiting);
  if (!fails) return {};
  has_lost_package_ = has_lost_package_ || module.is_package();
  for (Unmet& failure : ending.failures) failure = failure.through(link);
  return ending;
}

// The others of a ring need not come to its failures, so then nothing is known of them.
void Replay::remember(const Module& first, const Trace& seen, size_t first_waiting) {
  static const Trace unknown = std::make_shared<ImportTrace>(ImportTrace{.depends_on_order = true});
  for (const auto& [module, stake] : std::span(waiting_).subspan(first_waiting)) {
    Imported& imported = modules_[module];
    imported.waits_for = none;
    imported.trace = module == &first || (!seen->has_failure && !seen->is_unsure) ? seen : unknown;
    if (imported.trace->depends_on_order) continue;
    if (ImportMemo::Entry& entry = setting_.memo.entry_of(*module); stake >= entry.stake)
      std::tie(entry.stake, entry.trace) = std::pair(stake, imported.trace);
  }
  waiting_.resize(first_waiting);
}

Ending Replay::execute(const Module& module) {
  if (setting_.followed != nullptr && !setting_.followed->contains(&module)) return {};
  if (module.builds.empty()) return module.source != nullptr ? run_source(module) : Ending();
  std::vector<const File*> builds = setting_.code.builds_taken(module);
  if (setting_.dlopen_model != nullptr)
    std::erase_if(builds, [&](const File* build) { return !setting_.dlopen_model->is_importable(*build); });
  if (builds.empty() && module.source != nullptr) return run_source(module);
  // If nothing can be imported, what else is wrong with the builds is still of interest.
  if (builds.empty()) builds = module.builds;
  if (setting_.before_extensions) {
    if (std::exchange(setting_.steps_left, 0) > 0) setting_.before_extensions(state_);
    note_change(&module);
    return {};
  }
  const ProcessState::DlopenState& dlopen_state = state_.dlopen_state;
  const Step how{.kind = Step::Kind::import,
                 .is_global = dlopen_state.imports_globally,
                 .is_lazy = dlopen_state.imports_lazily};
  Ending ending = open_any(builds, Role::extension, how);
  if (!ending.is_normal()) return ending;
  setting_.memo.add_extension(module);
  if (setting_.code.follows_source(module)) ending = run_source(module);
  if (!setting_.follows_extensions_of || !setting_.follows_extensions_of(module.owner())) return ending;
  for (const Module* named : setting_.code.modules_named_by(module)) {
    const Step step{.kind = Step::Kind::import, .at = {module.file}, .module = named};
    if (ending.is_normal()) ending = run_possibly([&] { return run({&step, 1}); }, true);
  }
  return ending;
}

// Where a module has to be gone through again, its imports of which nothing came are left out.
Ending Replay::run_source(const Module& module) {
  const python::ScriptSteps& script = setting_.code.steps_on_import(*module.source);
  // Code that searches for a library, and does not find it, gives up in ways that cannot be followed.
  const bool may_seek_lost_library =
      module.source->may_open_libraries && module.owner() != nullptr && module.owner()->has_lost_library;
  if (!script.fault.empty() || may_seek_lost_library) trace().is_unsure = true;
  ImportMemo::Entry& entry = setting_.memo.entry_of(module);
  const bool is_known = entry.stake_of_steps >= stake() && state_.dlopen_state.imports_as_usual();
  const std::vector<const Step*> steps =
      is_known ? entry.steps : transformed(script.steps, [](const Step& step) { return &step; });
  std::vector<const Step*> kept;
  Ending ending;
  const Step* done = script.steps.data();
  for (const Step* step : steps) {
    const size_t notes = notes_;
    if (ending.is_normal()) {
      if (step != done) passed_over_.emplace_back(done, step);
      ending = run({step, 1});
      done = step + 1;
    }
    if (!ending.is_normal() || notes != notes_ || step->kind != Step::Kind::import) kept.push_back(step);
  }
  if (ending.is_normal() && is_known) passed_over_.emplace_back(done, std::to_address(script.steps.end()));
  if (stake() >= entry.stake_of_steps)
    std::tie(entry.stake_of_steps, entry.steps) = std::pair(stake(), std::move(kept));
  return ending;
}

// `from module import name` fails if a handler there has left the name unbound.
Ending Replay::take_names(const Step& step) {
  const Module& module = *step.module;
  if (module.source == nullptr || (setting_.followed != nullptr && !setting_.followed->contains(&module)))
    return {};
  const auto& fragile = setting_.code.steps_on_import(*module.source).fragile_names;
  if (fragile.empty()) return {};
  for (const std::string_view name : split(step.name, ' ')) {
    const auto attempt = fragile.find(name);
    const std::optional<Ending> caught =
        attempt != fragile.end() ? failure_of_try(attempt->second) : std::nullopt;
    if (!caught || caught->failures.empty() || caught->is_doubtful ||
        setting_.code.modules().child(module, name) != nullptr)
      continue;
    return run_guarded([&] { return Ending{python::import_error, caught->failures}; });
  }
  return {};
}

// What a package may have made of its own is taken to be there. Anything else is taken to be absent, as the
// `try` around it expects, but no fault is then claimed.
Ending Replay::import_absent(const Step& step) {
  const bool is_own = step.lack == Step::Lack::submodule;
  const bool is_left_to_requirements =
      step.lack == Step::Lack::project && !setting_.code.tree().is_complete();
  const Answer is_made = setting_.memo.makers().have_made(setting_.code, step);
  if (is_made == Answer::yes || (is_left_to_requirements && (is_made == Answer::unknown || guards_ > 0)))
    return {};
  if (is_left_to_requirements) {
    setting_.observer.saw_needed({.step = &step}, breakage_of({{.step = &step}, step.at}));
    return {};
  }
  const bool may_be_made = is_made == Answer::unknown || (is_own && may_be_made_by_extension(step));
  return settle({.step = &step, .works = is_own && may_be_made, .may_be_made = may_be_made}, step.at,
                step.errors);
}

// It can add to sys.modules too, as those of PyO3 and pybind11 do.
bool Replay::may_be_made_by_extension(const Step& absent) const {
  const std::string_view name = std::string_view(absent.name).substr(absent.name.rfind('.') + 1);
  const std::vector<const Module*> extensions = setting_.memo.extensions_of(absent.module->owner());
  setting_.steps_left -= std::min(setting_.steps_left, extensions.size());
  return absent.module->is_package() && std::ranges::any_of(extensions, [&](const Module* module) {
           return setting_.code.may_mention(*module->builds[0], name);
         });
}

}  // namespace wheelaudit::analysis
