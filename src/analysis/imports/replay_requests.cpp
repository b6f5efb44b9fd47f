// What a replay asks of the loader, and what would break each time.
#include "wheelaudit/analysis/imports/replay.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::analysis {

namespace {

// One build for each Python is no choice, since any of those Pythons may be the one.
bool is_a_choice(std::span<const File* const> files, Role role) {
  return std::ranges::any_of(files, [&](const File* file) {
    return file != files[0] &&
           (role == Role::library || python::build_name_of(*file) != python::build_name_of(*files[0]));
  });
}

}  // namespace

Ending Replay::open_any(std::span<const File* const> files, Role role, const python::Step& how) {
  if (!is_a_choice(files, role)) {
    for (const File* file : files)
      if (Ending ending = open(*file, role, how); !ending.is_normal()) return ending;
    return {};
  }
  return run_guarded([&] {
    Ending all;
    bool any_works = false;
    ++guards_;
    for (const File* file : files) {
      Ending ending = run_possibly([&] { return open(*file, role, how); }, true);
      any_works = any_works || ending.is_normal();
      all.errors |= ending.errors;
      append(all.failures, ending.failures);
    }
    --guards_;
    return any_works ? Ending() : all;
  });
}

Ending Replay::open(const File& file, Role role, const python::Step& how) {
  Request request{.file = &file, .works = true, .is_global = how.is_global == Answer::yes};
  setting_.memo.add_importer(&file, importer());
  DlopenModel::Outcome outcome;
  if (setting_.dlopen_model != nullptr) {
    outcome =
        setting_.dlopen_model->open(file, python::is_extension_module(file) ? Role::extension : role, state_,
                                    !how.is_lazy             ? python::SourceLine()
                                    : how.at.file != nullptr ? how.at
                                                             : state_.dlopen_state.flags_set_at,
                                    how.search);
    request.load = outcome.load;
    request.works = outcome.works;
    if (outcome.load != nullptr)
      setting_.steps_left -= std::min(setting_.steps_left, outcome.load->opened().size());
  }
  const bool is_watched =
      std::ranges::any_of(setting_.watched, [&](const File* each) { return request.involves(each); });
  if (is_watched && setting_.loses_watched) request.works = false;
  if (is_watched && !setting_.loses_watched) tell_watched(request, how.at);
  const bool matters = outcome.depends_on_order || (is_watched && !setting_.loses_watched) ||
                       how.is_global != Answer::no || how.is_lazy;
  if (matters) trace().depends_on_order = true;
  if (outcome.load != nullptr && !outcome.load->missing_libraries.empty()) note_missing_library();
  Ending ending = settle(request, how.at, role == Role::extension ? python::import_error : python::os_error);
  if (!ending.is_normal()) return ending;
  if (outcome.load != nullptr && matters) keep({&file, outcome.load, how.is_global, how.at, region_});
  return {};
}

void Replay::keep(const Opened& opened) {
  if (state_.libraries.find(opened.file->path) == nullptr) note_change(opened.file);
  if (opened.is_global != Answer::no) note_change(opened.load);
  if (region_ != nullptr) region_->note_opening();
  setting_.dlopen_model->keep(opened, state_);
}

void Replay::note_missing_library() {
  (state_.dlopen_state.searches_as_usual() ? trace().misses_library : trace().depends_on_order) = true;
}

Ending Replay::open_outside(const python::Step& step) {
  const Found found = step.is_absent ? Found()
                      : setting_.dlopen_model != nullptr && !step.name.empty()
                          ? setting_.dlopen_model->find(step.name, state_)
                          : Found{Found::Status::unknown};
  if (setting_.dlopen_model != nullptr && setting_.dlopen_model->effects().is_sought(step.name))
    trace().depends_on_order = true;
  if (step.is_also_sought && found.status == Found::Status::absent && may_find_library(step.name)) {
    if (step.is_global != Answer::no) note_unseen_global(step);
    return {};
  }
  if (found.status == Found::Status::absent || (setting_.loses_outside && setting_.loses_outside(step))) {
    note_missing_library();
    return settle({.step = &step}, step.at, python::os_error);
  }
  if (found.file != nullptr && found.file->origin == File::Origin::input)
    return open(*found.file, Role::library, step);
  DlopenModel::Outcome outcome;
  if (found.file != nullptr && found.file->origin != File::Origin::promise)
    outcome = setting_.dlopen_model->open(*found.file, Role::library, state_);
  const bool is_by_path = mentions(step.name, "/");
  if (outcome.works && (outcome.depends_on_order || is_by_path || step.is_global != Answer::no)) {
    trace().depends_on_order = true;
    state_.dlopen_state.has_opened_outside_path = state_.dlopen_state.has_opened_outside_path || is_by_path;
    keep({found.file, outcome.load, step.is_global, step.at, region_});
  } else if (step.is_global != Answer::no) {
    note_unseen_global(step);
  }
  return step.name.empty() ? try_unknown_library() : Ending();
}

bool Replay::may_find_library(const std::string& name) const {
  return setting_.dlopen_model == nullptr || setting_.dlopen_model->may_find_library(name) ||
         setting_.memo.makers().have_set("ctypes.util.find_library");
}

// The machine's copy of one of the tree's libraries counts too.
Ending Replay::find_mapped(std::string_view part_of_path) {
  trace().depends_on_order = true;
  const std::vector<const File*>& binaries = setting_.code.tree().binaries;
  setting_.steps_left -= std::min(setting_.steps_left, binaries.size());
  for (const File* binary : binaries)
    if (const ProcessState::Mapped* mapped = state_.libraries.find(binary->name());
        mapped != nullptr && mentions(mapped->file->path, part_of_path))
      return {};
  return {python::other_error};
}

void Replay::note_unseen_global(const python::Step& step) {
  constexpr size_t most = 64;
  note_change(&step);
  std::vector<const python::Step*>& openings = state_.dlopen_state.unseen_global_openings;
  if (openings.size() == most) openings.pop_back();
  add_unique(openings, &step);
}

// The condition around such a call is nearly always that the folder or the function exists, so it counts as
// met.
void Replay::add_library_folder(const python::Step& step) {
  constexpr size_t most_folders = 64;
  note_change(&step);
  ProcessState::DlopenState& dlopen_state = state_.dlopen_state;
  if (step.name.empty() || dlopen_state.added_folders.size() >= most_folders) {
    if (dlopen_state.unknown_folder.file == nullptr) dlopen_state.unknown_folder = step.at;
  } else if (step.searches_path) {
    dlopen_state.dll_directory = step.name;
  } else if (std::ranges::count(dlopen_state.added_folders, step.name) <
             2) {  // a `with` block takes one away again
    dlopen_state.added_folders.emplace_back(step.name);
  }
}

// It is taken to load, but not to come to the rescue after the tree's own candidate has failed.
Ending Replay::try_unknown_library() const {
  const auto is_own = [](const Detour& detour) { return detour.failure.request.file != nullptr; };
  return guards_ > 0 && std::ranges::any_of(detours_, is_own) ? Ending{python::os_error} : Ending();
}

Ending Replay::settle(const Request& request, const python::SourceLine& at, python::Errors errors) {
  if (guards_ == 0) {
    suffer({request, at});
    if (!request.works && !detours_.empty())
      setting_.observer.saw_alternatives(with_detours({errors, {{request, at}}}).failures, false);
    return {};
  }
  if (root_->kind != Root::Kind::incidental) setting_.observer.saw_guarded(request);
  if (request.works) return {};
  const Cure* cure = taken_as_cured_.find(request.key());
  if (cure == nullptr || (*cure == Cure::under_conditions && !doubt_from_)) return {errors, {{request, at}}};
  trace().depends_on_order = true;
  return {};
}

void Replay::suffer(const Unmet& unmet) {
  setting_.observer.saw_needed(unmet.request, breakage_of(unmet));
  if (!unmet.request.works || unmet.request.file == nullptr) add_unmet(unmet);
}

void Replay::add_unmet(Unmet unmet) {
  const bool is_in_doubt = unmet.in_doubt || is_right_under_doubt();
  if (is_in_doubt && unmet.request.is_checked_by_conditions()) return;
  ImportTrace& seen = trace();
  seen.has_failure = true;
  if (is_in_doubt)
    seen.is_unsure = seen.is_unsure || unmet.request.file != nullptr;
  else if (frames_.back().keys.emplace(unmet.request.key(), unmet.request.load).second)
    seen.unmet.push_back(std::move(unmet));
}

void Replay::tell_watched(const Request& request, const python::SourceLine& at) const {
  if (request.load == nullptr || root_->kind == Root::Kind::incidental) return;
  const bool is_own_root = root_->module != nullptr && contains(root_->module->builds, request.file);
  if (region_ == nullptr && !is_own_root)
    return setting_.observer.saw_certain(request, breakage_of({request, at}), state_);
  const File* chooser =
      doubt_from_ && *doubt_from_ < links_.size() ? links_[*doubt_from_].imported_at.file : at.file;
  if (chooser != nullptr) setting_.observer.saw_choice(request, *chooser);
}

// Under an unknown condition, the root may be spared, but not what is imported there.
Breakage Replay::breakage_of(const Unmet& unmet) const {
  constexpr size_t longest_chain = 12;
  if (unmet.in_doubt) return *unmet.in_doubt;
  const Request& request = unmet.request;
  const python::SourceLine& at = unmet.at;
  std::vector<Link> all = links_;
  for (const Unmet::Way* way = unmet.way.get(); way != nullptr; way = way->onward.get())
    all.push_back(way->link);
  const bool is_direct = doubt_from_ == all.size();
  const auto links =
      std::span(all).subspan(!doubt_from_ ? 0 : *doubt_from_ - (is_direct && !all.empty() ? 1 : 0));
  const bool stops_command = root_->kind == Root::Kind::command && (!doubt_from_ || links.empty());
  const bool stops_top_level = root_->kind == Root::Kind::top_level && (!doubt_from_ || links.empty());
  Breakage breakage{.reach = stops_top_level && !doubt_from_ ? Reach::import : Reach::module,
                    .impact = stops_command                  ? Impact::program
                              : is_direct && is_in_function_ ? Impact::use
                                                             : Impact::import,
                    .is_inferred = is_direct && request.step != nullptr};
  if (breakage.reach == Reach::import && !root_->name.empty()) breakage.stops = {root_->name};
  if (stops_command || links.empty())
    breakage.breaks = breakage.chain = {stops_command ? root_->name : root_->script->member};
  else
    breakage.chain = {"import " + links[0].module->name};
  for (const Link& link : links) {
    if (!stops_command && (breakage.breaks.empty() || !stops_top_level))
      breakage.add_broken(link.module->name);
    const bool is_shown =
        breakage.chain.size() < longest_chain && (&link != links.data() || root_->script != nullptr);
    if (is_shown && link.imported_at.file != nullptr && breakage.chain.back() != link.imported_at.text())
      breakage.chain.push_back(link.imported_at.text());
  }
  // Users import a public extension module themselves, which is the shortest way to see it fail.
  if (!stops_command && !stops_top_level && !links.empty() &&
      contains(links.back().module->builds, request.file) && !mentions("." + links.back().module->name, "._"))
    breakage.chain = {"import " + links.back().module->name};
  if (at.file != nullptr) breakage.chain.push_back(at.text());
  if (request.file != nullptr) breakage.chain.push_back(request.file->member);
  return breakage;
}

}  // namespace wheelaudit::analysis
