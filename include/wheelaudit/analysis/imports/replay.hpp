// Takes the steps of Python code one by one, with a loader answering for each binary. A failure is an
// exception here too, so a handler runs only if something has failed, and a guard is one only if nothing
// escapes it.
//
// After a failure that nothing catches, the replay goes on as if it were cured, so that each fault is found.
#pragma once

#include "wheelaudit/analysis/imports/dlopen_model.hpp"
#include "wheelaudit/analysis/imports/import_memo.hpp"

namespace wheelaudit::analysis {

class Replay {
 public:
  struct Setting {
    python::Code& code;
    DlopenModel* dlopen_model;  // without one, every binary loads
    ReplayObserver& observer;
    ImportMemo& memo;
    size_t& steps_left;
    // Each load of these is told, however many roots come to it. They may be made to fail, to see what
    // depends on them.
    std::vector<const File*> watched;
    bool loses_watched = false;
    // If given, it tells whose extension modules are searched for the modules that they import.
    std::function<bool(const Package*)> follows_extensions_of;
    const std::unordered_set<const python::Module*>* followed = nullptr;  // if given, other imports just work
    // If given, the replay ends where it would first import an extension module, and tells it the state.
    std::function<void(const ProcessState&)> before_extensions;
    // If given, it tells which libraries from outside are to be absent.
    std::function<bool(const python::Step&)> loses_outside;
  };

  // It goes on in the process of `earlier`, which must outlive it.
  explicit Replay(const Setting& setting, const Replay* earlier = nullptr);

  // False if an incidental root fails.
  bool run(const Root& root);
  const ProcessState& state() const { return state_; }
  // Calls the functions of the modules that `earlier` imported, and of those that the functions import.
  void run_functions(const Replay& earlier, const std::function<bool(const python::Module&)>& is_due);

 private:
  using Trace = std::shared_ptr<const ImportTrace>;
  static constexpr size_t none = SIZE_MAX;

  // A module that is being imported, or the root.
  struct Frame {
    ImportTrace trace;
    size_t waits_for = none;  // the earliest unfinished import that it has come back to, by number
    std::set<std::pair<const void*, const Load*>> keys;  // of the trace's unmet requests
  };
  // What tells whether a process has changed. A step that is taken again changes it no further.
  struct Epoch {
    bool operator==(const Epoch&) const = default;

    const Replay* replay = nullptr;
    size_t changes = 0;
    size_t folders = 0;
    bool imports_as_usual = true;
  };
  // An entry of sys.modules, or one that was taken out again.
  struct Imported {
    Region* region = nullptr;  // its own, if it was imported under a condition
    Trace trace;
    size_t waits_for = none;
    std::shared_ptr<const Ending> failure;
    Epoch begun_in;
  };
  // A failure that only a condition has led to may yet come again without one.
  enum class Cure : std::uint8_t { under_conditions, everywhere };
  // A failure that was caught, but for which the block would have been left: the next candidate is being
  // tried.
  struct Detour {
    python::Step::Extent extent;
    Unmet failure;
  };

  // replay.cpp
  Ending run(std::span<const python::Step> steps);
  Ending run(const python::Step& step);
  Ending run_possibly(const std::function<Ending()>& action, bool is_likely = false);
  Ending run_block(const python::Step& step);
  Ending run_try(const python::Step& step);
  std::optional<Ending> failure_of_try(const python::SourceLine& at);
  Ending run_either(std::span<const python::Step> if_it_works, std::span<const python::Step> if_it_fails,
                    const Ending& caught);
  Ending raise(const python::Step& step) const;
  void add_detours(const Ending& caught, std::span<const python::Step> missed);
  Ending with_detours(Ending ending) const;
  Ending run_handling(std::span<const python::Step> steps, const Ending& caught);
  Ending run_guarded(const std::function<Ending()>& action);

  // replay_imports.cpp
  Ending import(const python::Module& module, const python::SourceLine& at);
  Ending import_within_parent(const Link& link);
  Ending import_top_of(const python::Step& step);
  bool is_imported(const python::Module& module) const;
  bool is_in_lost_package(const python::Module& module) const;
  void catch_up();
  Region* new_module_region();
  bool fails_again(const Imported& known) const;
  bool recall(const Link& link);
  Ending import_anew(const Link& link);
  void remember(const python::Module& module, const Trace& trace, size_t first_waiting);
  void take_in(const ImportTrace& trace, const Link& link, size_t waits_for = none);
  Ending execute(const python::Module& module);
  Ending run_source(const python::Module& module);
  Ending take_names(const python::Step& step);
  Ending import_absent(const python::Step& step);
  bool may_be_made_by_extension(const python::Step& absent) const;
  int stake() const;
  bool is_right_under_doubt() const { return doubt_from_ == links_.size(); }
  const void* importer() const {
    return links_.empty() ? static_cast<const void*>(root_) : links_.back().module;
  }
  ImportTrace& trace();
  void note_change(const void* cause);
  Epoch epoch() const;

  // replay_requests.cpp
  Ending open_any(std::span<const File* const> files, Role role, const python::Step& how);
  Ending open(const File& file, Role role, const python::Step& how);
  Ending find_mapped(std::string_view part_of_path);
  Ending open_outside(const python::Step& step);
  bool may_find_library(const std::string& name) const;
  void keep(const Opened& opened);
  void note_missing_library();
  void note_unseen_global(const python::Step& step);
  void add_library_folder(const python::Step& step);
  Ending try_unknown_library() const;
  Ending settle(const Request& request, const python::SourceLine& at, python::Errors errors);
  void suffer(const Unmet& unmet);
  void add_unmet(Unmet unmet);
  void tell_watched(const Request& request, const python::SourceLine& at) const;
  Breakage breakage_of(const Unmet& unmet) const;

  const Setting& setting_;
  ProcessState state_;
  LayeredMap<const python::Module*, Imported> modules_;
  LayeredMap<python::SourceLine, ImportMemo::Try, std::map<python::SourceLine, ImportMemo::Try>> tries_;
  LayeredMap<const void*, Cure> taken_as_cured_;
  std::unordered_set<const void*> changes_;  // of the process, by their causes
  std::vector<const python::Module*> imported_;
  std::vector<std::span<const python::Step>> passed_over_;  // their imports are not in `modules_`
  // The modules of a ring of imports, with their stakes. What comes of them shows when its first is done.
  std::vector<std::pair<const python::Module*, int>> waiting_;

  const Root* root_ = nullptr;
  std::vector<Link> links_;
  std::vector<Frame> frames_{1};      // one for the root, and one for each link
  std::optional<size_t> doubt_from_;  // the links from here on are under an unknown condition
  Region* region_ = nullptr;
  const Ending* caught_ = nullptr;  // by the handler that is running
  const Ending* handling_ = nullptr;
  std::vector<Detour> detours_;  // in the function or module that is running
  size_t imports_begun_ = 0;
  size_t cures_ = 0;
  size_t notes_ = 0;               // that were put into traces
  bool has_lost_package_ = false;  // one has failed, and left behind the modules that it had imported
  int guards_ = 0;
  int depth_ = 0;
  bool is_in_function_ = false;
};

}  // namespace wheelaudit::analysis
