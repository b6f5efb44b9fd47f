// Control flow.
#include "wheelaudit/analysis/imports/replay.hpp"

namespace wheelaudit::analysis {

using python::Module;
using python::Step;

namespace {

// Python's own limit on recursion ends a chain of imports before this.
constexpr int deepest_replay = 1000;
constexpr size_t most_detours = 64;

bool is_among(const std::vector<Unmet>& failures, const Unmet& failure) {
  return contains(failures, failure.request.key(), [](const Unmet& each) { return each.request.key(); });
}

}  // namespace

Replay::Replay(const Setting& setting, const Replay* earlier)
    : setting_(setting),
      state_(earlier != nullptr ? &earlier->state_ : nullptr),
      modules_(earlier != nullptr ? &earlier->modules_ : nullptr),
      tries_(earlier != nullptr ? &earlier->tries_ : nullptr),
      taken_as_cured_(earlier != nullptr ? &earlier->taken_as_cured_ : nullptr),
      has_lost_package_(earlier != nullptr && earlier->has_lost_package_) {}

bool Replay::run(const Root& root) {
  root_ = &root;
  guards_ = root.kind == Root::Kind::incidental ? 1 : 0;
  frames_ = {{}};
  const python::ScriptSteps* script =
      root.script != nullptr ? &setting_.code.steps_on_import(*root.script) : nullptr;
  const Ending ending = script != nullptr ? run(script->steps) : import(*root.module, {});
  const ImportTrace& seen = frames_[0].trace;
  const bool has_exited =
      script != nullptr && ending.errors == python::system_exit && ending.failures.empty();
  if ((!ending.is_normal() && !has_exited) || !seen.unmet.empty() || seen.is_unsure ||
      (script != nullptr && !script->fault.empty()))
    setting_.observer.saw_trouble(root, ending.failures.empty() ? seen.unmet : ending.failures);
  if (!ending.failures.empty()) return false;
  if (!root.function.empty() && root.module->source != nullptr)
    run(setting_.code.steps_of(*root.module->source).steps_of_function(root.function));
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
    frames_ = {{}, {}};
    for (const python::FunctionSteps& function : setting_.code.steps_of(*module.source).functions)
      if (!setting_.code.is_called(function)) run_possibly([&] { return run(function.steps); });
  }
}

Ending Replay::run(std::span<const Step> steps) {
  ++depth_;
  Ending ending;
  for (; !steps.empty() && ending.is_normal(); steps = steps.subspan(1)) {
    if (depth_ > deepest_replay || setting_.steps_left == 0) {
      trace().is_unsure = trace().depends_on_order = true;
      break;
    }
    --setting_.steps_left;
    ending = run(steps[0]);
  }
  --depth_;
  return ending;
}

Ending Replay::run(const Step& step) {
  using enum python::Step::Kind;
  ProcessState::DlopenState& dlopen_state = state_.dlopen_state;
  switch (step.kind) {
    case import: {
      Ending ending = this->import(*step.module, step.at);
      if (ending.is_normal() && step.binds_top && has_lost_package_) ending = import_top_of(step);
      return ending.is_normal() && !step.name.empty() ? take_names(step) : ending;
    }
    case import_absent:
      return this->import_absent(step);
    case find_library:
      return may_find_library(step.name) ? Ending() : settle({.step = &step}, step.at, python::other_error);
    case open:
      return open_any(step.libraries, Role::library, step);
    case open_outside:
      return this->open_outside(step);
    case open_unknown:
      note_change(&step);
      if (dlopen_state.unknown_opening.file == nullptr) dlopen_state.unknown_opening = step.at;
      if (step.is_by_other_project) dlopen_state.opening_by_other_project = step.at;
      if (step.is_global != Answer::no) note_unseen_global(step);
      return try_unknown_library();
    case find_mapped:
      return this->find_mapped(step.name);
    case add_folder:
      if (step.errors != 0) return settle({.step = &step}, step.at, step.errors);
      add_library_folder(step);
      break;
    case remove_folder:
      note_change(&step);
      if (const auto folder = std::ranges::find(dlopen_state.added_folders, step.name);
          folder != dlopen_state.added_folders.end())
        dlopen_state.added_folders.erase(folder);
      break;
    case set_flags:
      note_change(&step);
      dlopen_state.imports_globally = region_ == nullptr || step.is_global == dlopen_state.imports_globally
                                          ? step.is_global
                                          : Answer::unknown;
      dlopen_state.imports_lazily = step.is_lazy;
      dlopen_state.flags_set_at = step.at;
      break;
    case hook_imports:
    case set_name:
    case change_path:
      setting_.memo.makers().add(step, root_->is_at_start_up);
      break;
    case raise:
      return this->raise(step);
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
      const std::optional<Ending> caught = failure_of_try(step.at);
      if (!caught) return run(step.body);
      add_detours(*caught, step.body);
      return run_guarded([&] { return run_either(step.body, step.otherwise, *caught); });
    }
    case handler:
      break;
  }
  return {};
}

// A likely step counts towards what the root needs, but is no more sure to have been taken.
Ending Replay::run_possibly(const std::function<Ending()>& action, bool is_likely) {
  Region& region = state_.regions.emplace_back(nullptr);
  Region* outer = std::exchange(region_, &region);
  const std::optional<size_t> outer_doubt = doubt_from_;
  if (!is_likely) doubt_from_ = links_.size();
  Ending ending = action();
  if (!is_likely) {
    std::erase_if(ending.failures,
                  [](const Unmet& failure) { return failure.request.is_checked_by_conditions(); });
    // One that a handler passes on came about before the condition. A later test of a flag is no such proof.
    for (Unmet& failure : ending.failures) {
      if (caught_ != nullptr && caught_ == handling_ && is_among(caught_->failures, failure)) continue;
      if (!failure.in_doubt) failure.in_doubt = std::make_shared<Breakage>(breakage_of(failure));
      ending.is_doubtful = true;
    }
  }
  doubt_from_ = outer_doubt;
  region_ = outer;
  region.leave();
  return ending.failures.empty() ? Ending() : std::move(ending);
}

Ending Replay::raise(const Step& step) const {
  Ending ending = handling_ != nullptr ? *handling_ : Ending{python::other_error};
  if (step.errors != 0) ending.errors = step.errors;
  if (!step.name.empty()) ending.raised_by = &step;
  return with_detours(std::move(ending));
}

// `missed` would have run but for the failures.
void Replay::add_detours(const Ending& caught, std::span<const Step> missed) {
  for (const Step::Extent extent : {Step::Extent::function, Step::Extent::loop})
    if (!caught.is_doubtful && may_leave(missed, extent))
      for (const Unmet& failure : caught.failures)
        if (detours_.size() < most_detours) detours_.push_back({extent, failure});
}

// Code that has run out of candidates gives up for the sake of them all.
Ending Replay::with_detours(Ending ending) const {
  for (const Detour& detour : detours_) ending.failures.push_back(detour.failure);
  return ending;
}

Ending Replay::run_block(const Step& step) {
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
Ending Replay::run_guarded(const std::function<Ending()>& action) {
  while (true) {
    Ending ending = action();
    if (guards_ > 0 || ending.failures.empty()) return ending;
    const size_t cures_before = cures_;
    for (const Unmet& failure : ending.failures) {
      const Cure* known = taken_as_cured_.find(failure.request.key());
      if (known != nullptr && *known == Cure::everywhere) continue;
      taken_as_cured_[failure.request.key()] =
          known == nullptr && failure.in_doubt ? Cure::under_conditions : Cure::everywhere;
      ++cures_;
      suffer(failure);
    }
    setting_.observer.saw_alternatives(ending.failures, ending.raised_by != nullptr);
    trace().depends_on_order = true;
    if (cures_ == cures_before) return {};
  }
}

Ending Replay::run_try(const Step& step) {
  const auto is_handler = [](const Step& each) { return each.kind == Step::Kind::handler; };
  const auto after_handlers = std::ranges::find_if_not(step.otherwise, is_handler);
  const bool depended_on_order = std::exchange(frames_.back().trace.depends_on_order, false);
  ++guards_;
  Ending ending = run(step.body);
  --guards_;
  ImportTrace& seen = frames_.back().trace;
  ImportMemo::Try attempt{ending.errors != 0 ? with_detours(ending) : Ending(),
                          links_.empty() ? Link() : links_.back()};
  if (seen.depends_on_order)
    tries_[step.at] = std::move(attempt);
  else
    setting_.memo.keep_try(step.at, std::move(attempt));
  seen.depends_on_order = seen.depends_on_order || depended_on_order;
  const std::span<const Step> if_it_works(after_handlers, step.otherwise.end());
  if (ending.is_normal()) return run(if_it_works);
  const auto handler = std::ranges::find_if(step.otherwise.begin(), after_handlers, [&](const Step& each) {
    return (each.errors & ending.errors) != 0;
  });
  if (handler == after_handlers) return ending;
  add_detours(ending, step.body);
  add_detours(ending, if_it_works);
  const Ending* outer = std::exchange(caught_, &ending);
  Ending handled = run_either(if_it_works, handler->body, ending);
  caught_ = outer;
  return handled;
}

// Empty if it went well.
std::optional<Ending> Replay::failure_of_try(const python::SourceLine& at) {
  const ImportMemo::Try* attempt = tries_.find(at);
  if (attempt != nullptr) trace().depends_on_order = true;
  if (attempt == nullptr) attempt = setting_.memo.find_try(at);
  if (attempt == nullptr || attempt->ending.is_normal()) return std::nullopt;
  Ending ending = attempt->ending;
  if (attempt->link.module != nullptr && !contains(links_, attempt->link.module, &Link::module))
    for (Unmet& failure : ending.failures) failure = failure.through(attempt->link);
  return ending;
}

Ending Replay::run_either(std::span<const Step> if_it_works, std::span<const Step> if_it_fails,
                          const Ending& caught) {
  if (!caught.is_doubtful) return run_handling(if_it_fails, caught);
  Ending ending = run_possibly([&] { return run(if_it_works); });
  return ending.is_normal() ? run_possibly([&] { return run_handling(if_it_fails, caught); }) : ending;
}

// If what stands in for a failed import fails too, either would have served, so both are to blame.
Ending Replay::run_handling(std::span<const Step> steps, const Ending& caught) {
  const Ending* outer = std::exchange(handling_, &caught);
  const int more_guards = caught.failures.empty() ? 0 : 1;
  guards_ += more_guards;
  Ending ending = run(steps);
  guards_ -= more_guards;
  handling_ = outer;
  if (!ending.failures.empty())
    for (const Unmet& failure : caught.failures)
      if (!is_among(ending.failures, failure)) ending.failures.push_back(failure);
  return ending;
}

}  // namespace wheelaudit::analysis
