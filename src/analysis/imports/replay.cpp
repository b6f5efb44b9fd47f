// Control flow and imports. replay_requests.cpp has the rest.
#include "wheelaudit/analysis/imports/replay.hpp"

namespace wheelaudit::analysis {

using python::Module;
using python::Step;

namespace {

// Python's own limit on recursion ends a chain of imports before this.
constexpr int deepest_replay = 1000;
constexpr size_t most_detours = 64;

}  // namespace

Replay::Replay(const Setting& setting, const Replay* earlier)
    : setting_(setting),
      state_(earlier != nullptr ? &earlier->state_ : nullptr),
      tries_(earlier != nullptr ? &earlier->tries_ : nullptr),
      taken_as_cured_(earlier != nullptr ? &earlier->taken_as_cured_ : nullptr),
      hooks_(earlier != nullptr ? &earlier->hooks_ : nullptr) {}

bool Replay::run(const Root& root) {
  root_ = &root;
  guards_ = root.kind == Root::Kind::incidental ? 1 : 0;
  if (root.script != nullptr) return run(setting_.code.steps_of(*root.script).steps).failures.empty();
  if (!import(*root.module, {}).failures.empty()) return false;
  if (root.module->source != nullptr && !root.function.empty())
    for (const python::FunctionSteps& function : setting_.code.steps_of(*root.module->source).functions)
      if (function.name == root.function) run(function.steps);
  return true;
}

void Replay::run_functions(const Replay& earlier, const std::function<bool(const Module&)>& is_due) {
  static const Root any_caller{Root::Kind::module};
  root_ = &any_caller;
  is_in_function_ = true;
  imported_ = earlier.imported_;
  // The functions import more, so the list grows.
  for (size_t next = 0; next < imported_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    const Module& module = *imported_[next];
    if (module.source == nullptr || !is_due(module) || !setting_.code.follows_source(module)) continue;
    links_ = {{&module}};
    for (const python::FunctionSteps& function : setting_.code.steps_of(*module.source).functions)
      if (!setting_.code.is_called(function)) run_possibly([&] { return run(function.steps); });
  }
}

Replay::Ending Replay::run(std::span<const Step> steps) {
  if (depth_ >= deepest_replay) return {};
  ++depth_;
  Ending ending;
  for (; !steps.empty() && ending.is_normal() && setting_.steps_left > 0; steps = steps.subspan(1)) {
    --setting_.steps_left;
    ending = run(steps[0]);
  }
  --depth_;
  return ending;
}

Replay::Ending Replay::run(const Step& step) {
  using enum python::Step::Kind;
  ProcessState::DlopenState& dlopen_state = state_.dlopen_state;
  switch (step.kind) {
    case import: {
      const Ending ending = this->import(*step.module, step.at);
      return ending.is_normal() && !step.name.empty() ? take_names(step) : ending;
    }
    case import_absent:
      return settle({.step = &step, .works = may_be_made(step)}, step.at, step.errors);
    case open:
      return open_any(step.libraries, Role::library, step);
    case open_outside:
      return this->open_outside(step);
    case open_unknown:
      if (dlopen_state.unknown_opening.file == nullptr) dlopen_state.unknown_opening = step.at;
      if (step.is_by_other_project) dlopen_state.opening_by_other_project = step.at;
      if (step.is_global != Answer::no) note_unseen_global(step);
      return try_unknown_library();
    case add_folder:
      if (step.errors != 0) return settle({.step = &step}, step.at, step.errors);
      add_library_folder(step);
      break;
    case remove_folder:
      if (const auto folder = std::ranges::find(dlopen_state.added_folders, step.name);
          folder != dlopen_state.added_folders.end())
        dlopen_state.added_folders.erase(folder);
      break;
    case set_flags:
      dlopen_state.imports_globally = region_ == nullptr || step.is_global == dlopen_state.imports_globally
                                          ? step.is_global
                                          : Answer::unknown;
      dlopen_state.imports_lazily = step.is_lazy;
      dlopen_state.flags_set_at = step.at;
      break;
    case hook_imports:
      hooks_[step.name] = true;
      break;
    case raise:
      return this->raise(step.errors);
    case leave:
      return {.leaves = step.extent};
    case block:
      return run_guarded([&] { return run_block(step); });
    case possibly:
      return run_possibly([&] { return run(step.body); });
    case try_:
      return run_guarded([&] { return run_try(step); });
    case finally: {
      const Ending ending = run(step.body);
      const Ending last = run(step.otherwise);
      return last.is_normal() ? ending : last;
    }
    case branch: {
      const Ending* caught = tries_.find(step.at);
      if (caught == nullptr || caught->is_normal()) return run(step.body);
      const Ending copy = *caught;
      return run_guarded([&] { return run_either(step.body, step.otherwise, copy); });
    }
    case handler:
      break;
  }
  return {};
}

// A likely step counts towards what the root needs, but is no more sure to have been taken.
Replay::Ending Replay::run_possibly(const std::function<Ending()>& action, bool is_likely) {
  Region& region = state_.regions.emplace_back();
  const Region* outer = std::exchange(region_, &region);
  const std::optional<size_t> outer_doubt = doubt_from_;
  if (!is_likely) doubt_from_ = links_.size();
  Ending ending = action();
  doubt_from_ = outer_doubt;
  region_ = outer;
  region.is_open = false;
  ending.is_doubtful = ending.is_doubtful || !is_likely;
  return ending.failures.empty() ? Ending() : std::move(ending);
}

Replay::Ending Replay::raise(python::Errors errors) const {
  Ending ending = handling_ != nullptr ? *handling_ : Ending{python::other_error};
  if (errors != 0) ending.errors = errors;
  return with_detours(std::move(ending));
}

// Code that has run out of candidates gives up for the sake of them all.
Replay::Ending Replay::with_detours(Ending ending) const {
  for (const Detour& detour : detours_) ending.failures.push_back(detour.failure);
  return ending;
}

Replay::Ending Replay::run_block(const Step& step) {
  const bool is_call = step.extent == Step::Extent::function;
  std::vector<Detour> callers = is_call ? std::exchange(detours_, {}) : std::vector<Detour>();
  Ending ending = run(step.body);
  if (ending.leaves == step.extent) ending.leaves.reset();
  std::erase_if(detours_, [&](const Detour& detour) { return detour.extent == step.extent; });
  if (is_call) detours_ = std::move(callers);
  return ending;
}

// Where no guard is left, the failures that escape are ones that the root suffers. It is tried again without
// them.
Replay::Ending Replay::run_guarded(const std::function<Ending()>& action) {
  while (true) {
    Ending ending = action();
    if (guards_ > 0 || ending.failures.empty()) return ending;
    bool is_any_new = false;
    for (const Failure& failure : ending.failures) {
      if (taken_as_cured_.find(key_of(failure.request)) != nullptr) continue;
      taken_as_cured_[key_of(failure.request)] = is_any_new = true;
      setting_.observer.saw_needed(failure.request, failure.breakage);
    }
    if (!is_any_new) return {};
  }
}

Replay::Ending Replay::run_try(const Step& step) {
  const auto is_handler = [](const Step& each) { return each.kind == Step::Kind::handler; };
  const auto after_handlers = std::ranges::find_if_not(step.otherwise, is_handler);
  ++guards_;
  Ending ending = run(step.body);
  --guards_;
  tries_[step.at] = ending.errors != 0 ? with_detours(ending) : Ending();
  const std::span<const Step> if_it_works(after_handlers, step.otherwise.end());
  if (ending.is_normal()) return run(if_it_works);
  const auto handler = std::ranges::find_if(step.otherwise.begin(), after_handlers, [&](const Step& each) {
    return (each.errors & ending.errors) != 0;
  });
  if (handler == after_handlers) return ending;
  for (const Step::Extent extent : {Step::Extent::function, Step::Extent::loop})
    if (!ending.is_doubtful && (may_leave(step.body, extent) || may_leave(if_it_works, extent)))
      for (const Failure& failure : ending.failures)
        if (detours_.size() < most_detours) detours_.push_back({extent, failure});
  return run_either(if_it_works, handler->body, ending);
}

Replay::Ending Replay::run_either(std::span<const Step> if_it_works, std::span<const Step> if_it_fails,
                                  const Ending& caught) {
  if (!caught.is_doubtful) return run_handling(if_it_fails, caught);
  Ending ending = run_possibly([&] { return run(if_it_works); });
  return ending.is_normal() ? run_possibly([&] { return run_handling(if_it_fails, caught); }) : ending;
}

// If what stands in for a failed import fails too, either would have served, so both are to blame.
Replay::Ending Replay::run_handling(std::span<const Step> steps, const Ending& caught) {
  const Ending* outer = std::exchange(handling_, &caught);
  const int more_guards = caught.failures.empty() ? 0 : 1;
  guards_ += more_guards;
  Ending ending = run(steps);
  guards_ -= more_guards;
  handling_ = outer;
  if (!ending.failures.empty())
    for (const Failure& failure : caught.failures)
      if (!contains(ending.failures, key_of(failure.request),
                    [](const Failure& known) { return key_of(known.request); }))
        ending.failures.push_back(failure);
  return ending;
}

Replay::Ending Replay::import(const Module& module, const python::SourceLine& at) {
  const auto is_imported = [&] {
    const Region* const* region = state_.modules.find(&module);
    return region != nullptr && (*region == nullptr || (*region)->is_open || region_ != nullptr);
  };
  if (is_imported()) return {};
  if (module.parent != nullptr)
    if (Ending ending = import(*module.parent, at); !ending.is_normal() || is_imported()) return ending;

  state_.modules[&module] = region_;
  links_.push_back({&module, at});
  const Ending* outer = std::exchange(handling_, nullptr);
  std::vector<Detour> outer_detours = std::exchange(detours_, {});
  Ending ending = execute(module);
  detours_ = std::move(outer_detours);
  handling_ = outer;
  links_.pop_back();
  // A module that gives up of its own accord is no fault of a binary, and what follows is still of interest.
  if (ending.errors == 0 || (guards_ == 0 && ending.failures.empty())) {
    imported_.push_back(&module);
    return {};
  }
  state_.modules.erase(&module);
  return ending;
}

// `from module import name` fails if a handler there has left the name unbound.
Replay::Ending Replay::take_names(const Step& step) {
  const Module& module = *step.module;
  if (module.source == nullptr || (setting_.followed != nullptr && !setting_.followed->contains(&module)))
    return {};
  const auto& fragile = setting_.code.steps_of(*module.source).fragile_names;
  if (fragile.empty()) return {};
  for (const std::string_view name : split(step.name, ' ')) {
    const auto attempt = fragile.find(name);
    const Ending* caught = attempt != fragile.end() ? tries_.find(attempt->second) : nullptr;
    if (caught == nullptr || caught->failures.empty() || caught->is_doubtful ||
        setting_.code.modules().child(module, name) != nullptr)
      continue;
    return run_guarded([&] { return Ending{python::import_error, caught->failures}; });
  }
  return {};
}

Replay::Ending Replay::execute(const Module& module) {
  if (setting_.followed != nullptr && !setting_.followed->contains(&module)) return {};
  std::vector<const File*> builds = setting_.code.builds_taken(module);
  if (setting_.dlopen_model != nullptr)
    std::erase_if(builds, [&](const File* build) { return !setting_.dlopen_model->is_importable(*build); });
  // If nothing can be imported, what else is wrong with the builds is still of interest.
  if (builds.empty() && module.source == nullptr) builds = module.builds;
  if (!builds.empty() && setting_.before_extensions) {
    if (std::exchange(setting_.steps_left, 0) > 0) setting_.before_extensions(state_);
    return {};
  }
  if (!builds.empty()) {
    const ProcessState::DlopenState& dlopen_state = state_.dlopen_state;
    const Step how{.kind = Step::Kind::import,
                   .is_global = dlopen_state.imports_globally,
                   .is_lazy = dlopen_state.imports_lazily};
    if (Ending ending = open_any(builds, Role::extension, how); !ending.is_normal()) return ending;
  }
  const bool follows_source =
      builds.empty() ? module.source != nullptr : setting_.code.follows_source(module);
  Ending ending = follows_source ? run(setting_.code.steps_of(*module.source).steps) : Ending();
  if (builds.empty() || !setting_.follows_extensions || depth_ >= deepest_replay) return ending;
  ++depth_;
  for (const Module* named : setting_.code.modules_named_by(module))
    if (ending.is_normal()) ending = run_possibly([&] { return import(*named, {module.file}); }, true);
  --depth_;
  return ending;
}

// An extension module can add to sys.modules too, as those of PyO3 and pybind11 do.
bool Replay::may_be_made(const Step& absent) const {
  const std::string_view name = std::string_view(absent.name).substr(absent.name.rfind('.') + 1);
  setting_.steps_left -= std::min(setting_.steps_left, imported_.size());
  const auto names_it = [&](const Module* module) {
    return !module->builds.empty() && setting_.code.may_mention(*module->builds[0], name);
  };
  return hooks_.find(absent.name) != nullptr || hooks_.find("") != nullptr ||
         std::ranges::any_of(imported_, names_it);
}

}  // namespace wheelaudit::analysis
