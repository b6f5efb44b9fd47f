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

bool depends_on(const Request& request, const File* file) {
  return request.file == file ||
         (request.load != nullptr && contains(request.load->opened(), file, &LoadedObject::file));
}

}  // namespace

const void* Replay::key_of(const Request& request) {
  return request.file != nullptr ? static_cast<const void*>(request.file) : request.step;
}

Replay::Ending Replay::open_any(std::span<const File* const> files, Role role, const python::Step& how) {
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

Replay::Ending Replay::open(const File& file, Role role, const python::Step& how) {
  Request request{.file = &file, .works = true};
  DlopenModel::Outcome outcome;
  if (setting_.dlopen_model != nullptr) {
    outcome =
        setting_.dlopen_model->open(file, python::is_extension_module(file) ? Role::extension : role, state_,
                                    !how.is_lazy             ? python::SourceLine()
                                    : how.at.file != nullptr ? how.at
                                                             : state_.dlopen_state.flags_set_at,
                                    how.search);
    request.load = outcome.load;
    request.works = outcome.works && (setting_.lost == nullptr || !depends_on(request, setting_.lost));
    if (outcome.load != nullptr)
      setting_.steps_left -= std::min(setting_.steps_left, outcome.load->opened().size());
  }
  tell_exposure(request, how.at);
  Ending ending = settle(request, how.at, role == Role::extension ? python::import_error : python::os_error);
  if (!ending.is_normal()) return ending;
  if (outcome.load != nullptr)
    setting_.dlopen_model->keep({&file, outcome.load, how.is_global, how.at, region_}, state_);
  return {};
}

Replay::Ending Replay::open_outside(const python::Step& step) {
  const Found found = step.is_absent ? Found()
                      : setting_.dlopen_model != nullptr && !step.name.empty()
                          ? setting_.dlopen_model->find(step.name, state_)
                          : Found{Found::Status::unknown};
  if (found.status == Found::Status::absent || (setting_.loses_outside && setting_.loses_outside(step)))
    return settle({.step = &step}, step.at, python::os_error);
  if (found.file != nullptr && found.file->origin == File::Origin::input)
    return open(*found.file, Role::library, step);
  DlopenModel::Outcome outcome;
  if (found.file != nullptr && found.file->origin != File::Origin::promise)
    outcome = setting_.dlopen_model->open(*found.file, Role::library, state_);
  if (outcome.works)
    setting_.dlopen_model->keep({found.file, outcome.load, step.is_global, step.at, region_}, state_);
  else if (step.is_global != Answer::no)
    note_unseen_global(step);
  return step.name.empty() ? try_unknown_library() : Ending();
}

void Replay::note_unseen_global(const python::Step& step) {
  constexpr size_t most = 64;
  std::vector<const python::Step*>& openings = state_.dlopen_state.unseen_global_openings;
  if (openings.size() == most) openings.pop_back();
  add_unique(openings, &step);
}

// The condition around such a call is nearly always that the folder or the function exists, so it counts as
// met.
void Replay::add_library_folder(const python::Step& step) {
  constexpr size_t most_folders = 64;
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
Replay::Ending Replay::try_unknown_library() const {
  const auto is_own = [](const Detour& detour) { return detour.failure.request.file != nullptr; };
  return guards_ > 0 && std::ranges::any_of(detours_, is_own) ? Ending{python::os_error} : Ending();
}

Replay::Ending Replay::settle(const Request& request, const python::SourceLine& at, python::Errors errors) {
  if (guards_ == 0) {
    setting_.observer.saw_needed(request, breakage_here(request, at));
    return {};
  }
  if (root_->kind != Root::Kind::incidental) setting_.observer.saw_guarded(request);
  if (request.works || taken_as_cured_.find(key_of(request)) != nullptr) return {};
  return {errors, {{request, breakage_here(request, at)}}};
}

// Only a binary that may kill the process is asked about later.
void Replay::tell_exposure(const Request& request, const python::SourceLine& at) const {
  const auto may_kill = [](const LoadedObject& object) {
    return object.file->is_native() &&
           std::ranges::any_of(object.file->binary->slices,
                               [](const auto& slice) { return slice->code.may_kill(); });
  };
  if (request.load == nullptr || root_->kind == Root::Kind::incidental ||
      std::ranges::none_of(request.load->opened(), may_kill))
    return;
  const bool is_own_root = root_->module != nullptr && contains(root_->module->builds, request.file);
  if (region_ == nullptr && !is_own_root)
    return setting_.observer.saw_certain(request, breakage_here(request, at));
  const File* chooser =
      doubt_from_ && *doubt_from_ < links_.size() ? links_[*doubt_from_].imported_at.file : at.file;
  if (chooser != nullptr) setting_.observer.saw_choice(request, *chooser);
}

// Under an unknown condition, the root may be spared, but not what is imported there.
Breakage Replay::breakage_here(const Request& request, const python::SourceLine& at) const {
  constexpr size_t longest_chain = 12;
  const bool is_direct = doubt_from_ == links_.size();
  const auto links =
      std::span(links_).subspan(!doubt_from_ ? 0 : *doubt_from_ - (is_direct && !links_.empty() ? 1 : 0));
  const bool stops_command = root_->kind == Root::Kind::command && (!doubt_from_ || links.empty());
  const bool stops_top_level = root_->kind == Root::Kind::top_level && (!doubt_from_ || links.empty());
  Breakage breakage{.reach = stops_top_level && !doubt_from_ ? Reach::import : Reach::module,
                    .impact = stops_command                  ? Impact::program
                              : is_direct && is_in_function_ ? Impact::use
                                                             : Impact::import,
                    .is_inferred = is_direct && request.step != nullptr};
  if (stops_command || links.empty())
    breakage.breaks = breakage.chain = {stops_command ? root_->command : root_->script->member};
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
