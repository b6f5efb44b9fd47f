// Which binaries Python loads on one platform, after what, and what is lost with each.
//
// Every entry point is first loaded alone, into a fresh Python. If all those of a lone wheel are sound, no
// order of imports can change a finding, and no Python is read unless someone asks for a breakage. Otherwise,
// and always in a complete installation, the imports are replayed. The loads that they make take the place of
// the lone ones.
//
// On Windows, a package commonly starts by adding its folder of DLLs. So there, a module that fails alone is
// first tried after what its package does before any extension module is imported.
#pragma once

#include "wheelaudit/analysis/imports/faults.hpp"
#include "wheelaudit/analysis/imports/replay.hpp"
#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"
#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::analysis {

// A caller who drops the impacts is spared most of the Python. A binary is then taken to break what loads it.
enum class Impacts : std::uint8_t { wanted, dropped };

class Reachability {
 public:
  Reachability(const Installation& installation, const Platform& platform, Loader& loader,
               const NativeEntryPoints& entry_points, ProviderTerms terms, Impacts impacts = Impacts::wanted);

  const Tree& tree() const { return tree_; }
  const LoadGraph& graph() const { return *graph_; }
  const Providers& providers() const { return providers_; }
  python::Evidence& evidence() const { return evidence_; }
  // What code opens by a name or path that leads to nothing, and the folders that it fails to add.
  const std::vector<Requests::Absent>& absent_libraries() const { return absent_libraries_; }

  // The modules and libraries that a top-level import or a command needs, and that are not there.
  const std::deque<Requests::Absent>& absences() const { return requests_.absent; }
  // Whether code that has been replayed may make the module, which would belong to that distribution.
  bool may_be_made(const Package* owner, std::string_view module) const {
    return memo_.makers().may_have_made(owner, module);
  }
  bool is_served_at_start_up(std::string_view module) const {
    return memo_.makers().serve_at_start_up(code_, module);
  }
  // A load that works alone, and fails since another distribution's library has taken the place of its own.
  struct Clash {
    const Load* alone;
    const Requests::Asked* spoilt;
  };
  const std::vector<Clash>& clashes() const { return clashes_; }
  // Of the roots that need this very load. Null if none does.
  const Breakage* breakage_as_asked(const Load& load) const;
  // The loads that Python makes with RTLD_GLOBAL.
  Loads global_loads() const;

  // These may read Python, though they change no answer.
  const TopRoots& tops() const { return walk_tops(); }
  // On all threads, for a caller who will ask for the breakage of each.
  void read_for_every_binary() const;
  // Null if nothing is seen to trouble the root. See Requests::troubled.
  const Loads* trouble_of(const Root& root) const { return find_in(requests_.troubled, &root); }
  std::vector<ImportFault> import_faults() const;
  // Null if every binary loads, whatever comes before it.
  DlopenModel* model_for_replays() const { return is_replayed_ ? &*dlopen_model_ : nullptr; }
  Breakage breakage_of(const Load& load) const;
  const Breakage& breakage_of(const File& binary) const { return breakage_of(binary, true); }
  // The same, but its lists may lack what is no worse than the rest. That takes less.
  const Breakage& worst_breakage_of(const File& binary) const { return breakage_of(binary, false); }
  // The line that opens the library, if the import of a top-level package depends on that.
  std::optional<python::SourceLine> opening_on_import(const File& library) const;

  // What top-level imports and commands show of the order in which two files are loaded.
  struct Order {
    std::optional<Breakage> as_given;  // of those that are sure to load the first before the second
    bool is_reversed = false;          // by any
  };
  const Order& order_of(const File& first, const File& second) const;

  // How a load comes about, where its code may kill the process.
  struct Exposure {
    Breakage breakage;
    bool is_unconditional = false;      // some import is sure to make it
    std::vector<const File*> choosers;  // the scripts that make it under a condition
  };
  Exposure exposure_of(const Load& load) const;
  // What is lost for someone who loads the entry point itself.
  Breakage breakage_without_python(const Load& load) const;

 private:
  void load_after_preludes(Loads& alone);
  bool may_python_matter(const Load& load) const;
  bool can_order_matter(const Loads& alone) const;
  bool asks_what_may_fail() const;
  bool opens_the_unexpected(const Loads& alone) const;
  Loads load_in_order(const Loads& alone);
  const Load& load_to_report(const Requests::Asked& asked);

  // walks.cpp
  struct Watch {
    std::vector<const File*> files;
    bool are_lost = false;
  };
  Replay::Setting setting_for(ReplayObserver& observer, ImportMemo& memo, const Watch& watch) const;
  const TopRoots& walk_tops() const;
  void follow_extensions_of(const Package* owner) const;
  bool is_needed_on_import(const File& binary) const;
  const ImportGraph& walk_others(const Package* owner) const;
  std::vector<const File*> entries_with(const std::vector<const File*>& files) const;
  void walk_tops_again(ReplayObserver& observer, const Watch& watch) const;
  void walk_others_again(ReplayObserver& observer, const Watch& watch, const Package* owner) const;

  // breakages.cpp
  const Breakage& breakage_of(const File& binary, bool lists_all) const;
  void add_losses(const File& binary, bool lists_all, const std::function<void(Requests&)>& walk_without,
                  std::optional<Breakage>& breakage) const;
  Breakage breakage_unasked(const File& entry, Role role) const;
  Breakage breakage_of_importing(const File& entry) const;
  const Breakage& breakage_of_entry(const File& entry, Role role) const;
  Breakage breakage_of_library(const File& library) const;
  bool is_named_by_a_binary(const File& library) const;

  const Installation& installation_;
  const Tree& tree_;
  const Platform& platform_;
  python::Code& code_;
  mutable python::Evidence evidence_;
  mutable Providers providers_;
  mutable std::optional<DlopenModel> dlopen_model_;
  std::unique_ptr<const LoadGraph> graph_;
  std::vector<Requests::Absent> absent_libraries_;
  std::vector<Clash> clashes_;
  std::set<const Package*> failing_;   // in an installation: one of their binaries may not load
  std::set<const Package*> troubled_;  // one of their binaries fails alone, or depends on the order
  bool is_replayed_ = false;
  Impacts impacts_;

  mutable size_t steps_left_ = limits::replay_steps;
  mutable std::optional<TopRoots> tops_;
  mutable ImportMemo memo_;
  mutable std::set<const Package*> followed_;  // their extension modules are searched for imports
  mutable std::map<const Package*, ImportGraph> imports_;
  mutable std::map<std::pair<const File*, const File*>, Order> orders_;
  mutable Requests requests_;
  mutable std::map<std::pair<const File*, bool>, Breakage> breakages_;
  mutable std::unordered_map<const File*, Breakage> breakages_unasked_;
  mutable std::unordered_map<const File*, Loads> loads_with_;
  mutable std::optional<std::set<const Package*>> hosts_;
  mutable std::optional<std::map<std::pair<const Package*, std::string_view>, std::vector<const File*>>>
      namers_;
};

}  // namespace wheelaudit::analysis
