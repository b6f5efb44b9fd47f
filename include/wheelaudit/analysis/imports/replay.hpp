// Takes the steps of Python code one by one, with a loader answering for each binary. A failure is an
// exception here too, so a handler runs only if something has failed, and a guard is one only if nothing
// escapes it.
//
// After a failure that nothing catches, the replay goes on as if it were cured, so that each fault is found.
#pragma once

#include "wheelaudit/analysis/imports/breakage.hpp"
#include "wheelaudit/analysis/imports/dlopen_model.hpp"
#include "wheelaudit/python/code.hpp"

namespace wheelaudit::analysis {

// Where a replay starts.
struct Root {
  enum class Kind : std::uint8_t {
    top_level,  // a top-level package, or a .pth file
    command,
    module,      // any other that users may import
    incidental,  // a package that is imported only to get at one of those
  };

  Kind kind;
  const python::Module* module = nullptr;
  const File* script = nullptr;  // in place of a module
  std::string command;
  std::string function;  // that the command calls
};

// One thing that the code asked for.
struct Request {
  const File* file = nullptr;  // a binary of the tree
  const Load* load = nullptr;
  const python::Step* step = nullptr;  // for a module or an outside library that is absent
  bool works = false;
};

class ReplayObserver {
 public:
  virtual ~ReplayObserver() = default;
  // A `try` or an alternative stands between the request and the root.
  virtual void saw_guarded(const Request& request) = 0;
  // The root fails without it.
  virtual void saw_needed(const Request& request, const Breakage& breakage) = 0;
  // For a binary, guarded or not: the root is sure to load it, or some file's condition decides.
  virtual void saw_certain(const Request& /*request*/, const Breakage& /*stake*/) {}
  virtual void saw_choice(const Request& /*request*/, const File& /*chooser*/) {}
};

class Replay {
 public:
  struct Setting {
    python::Code& code;
    DlopenModel* dlopen_model;  // without one, every binary loads
    ReplayObserver& observer;
    size_t& steps_left;
    const File* lost = nullptr;  // a file that is to fail, to see what depends on it
    bool follows_extensions = true;
    const std::unordered_set<const python::Module*>* followed = nullptr;  // if given, other imports just work
    // If given, the replay ends where it would first import an extension module, and tells it the state.
    std::function<void(const ProcessState&)> before_extensions;
    // If given, it tells which libraries from outside are to be absent.
    std::function<bool(const python::Step&)> loses_outside;
  };

  // The state and what else `earlier` has learnt must outlive it.
  explicit Replay(const Setting& setting, const Replay* earlier = nullptr);

  // False if an incidental root fails.
  bool run(const Root& root);
  const ProcessState& state() const { return state_; }
  // Calls the functions of the modules that `earlier` imported, and of those that the functions import.
  void run_functions(const Replay& earlier, const std::function<bool(const python::Module&)>& is_due);

 private:
  struct Link {
    const python::Module* module;
    python::SourceLine imported_at;
  };
  struct Failure {
    Request request;
    Breakage breakage;
  };
  using Failures = std::vector<Failure>;
  // How some steps end.
  struct Ending {
    bool is_normal() const { return errors == 0 && !leaves; }

    python::Errors errors = 0;
    Failures failures;  // that led to the exception
    std::optional<python::Step::Extent> leaves;
    bool is_doubtful = false;  // the exception comes under a condition that is not known
  };
  // A failure that was caught, but for which the block would have been left: the next candidate is being
  // tried.
  struct Detour {
    python::Step::Extent extent;
    Failure failure;
  };

  Ending run(std::span<const python::Step> steps);
  Ending run(const python::Step& step);
  Ending run_possibly(const std::function<Ending()>& action, bool is_likely = false);
  Ending run_block(const python::Step& step);
  Ending run_try(const python::Step& step);
  Ending run_either(std::span<const python::Step> if_it_works, std::span<const python::Step> if_it_fails,
                    const Ending& caught);
  Ending raise(python::Errors errors) const;
  Ending with_detours(Ending ending) const;
  Ending run_handling(std::span<const python::Step> steps, const Ending& caught);
  Ending run_guarded(const std::function<Ending()>& action);
  Ending import(const python::Module& module, const python::SourceLine& at);
  Ending take_names(const python::Step& step);
  Ending execute(const python::Module& module);
  Ending open_any(std::span<const File* const> files, Role role, const python::Step& how);
  Ending open(const File& file, Role role, const python::Step& how);
  Ending open_outside(const python::Step& step);
  void note_unseen_global(const python::Step& step);
  void add_library_folder(const python::Step& step);
  Ending try_unknown_library() const;
  Ending settle(const Request& request, const python::SourceLine& at, python::Errors errors);
  void tell_exposure(const Request& request, const python::SourceLine& at) const;
  Breakage breakage_here(const Request& request, const python::SourceLine& at) const;
  bool may_be_made(const python::Step& absent) const;
  static const void* key_of(const Request& request);

  const Setting& setting_;
  ProcessState state_;
  LayeredMap<python::SourceLine, Ending, std::map<python::SourceLine, Ending>> tries_;
  LayeredMap<const void*, bool> taken_as_cured_;
  LayeredMap<std::string_view, bool> hooks_;  // the modules that code makes itself; an empty name for any
  std::vector<const python::Module*> imported_;

  const Root* root_ = nullptr;
  std::vector<Link> links_;
  std::optional<size_t> doubt_from_;  // the links from here on are under an unknown condition
  const Region* region_ = nullptr;
  const Ending* handling_ = nullptr;
  std::vector<Detour> detours_;  // in the function or module that is running
  int guards_ = 0;
  int depth_ = 0;
  bool is_in_function_ = false;
};

}  // namespace wheelaudit::analysis
