// Which binaries Python loads on one platform, after what, and what is lost with each.
//
// Every entry point is first loaded alone, into a fresh Python. If all those loads are sound, no order of
// imports can change a finding, and no Python is read unless someone asks for a breakage. Otherwise the
// imports are replayed, and the loads that they make take the place of the lone ones.
//
// On Windows, a package commonly starts by adding its folder of DLLs. So there, a module that fails alone is
// first tried after what its package does before any extension module is imported.
#pragma once

#include "wheelaudit/analysis/imports/absent_modules.hpp"
#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"
#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::analysis {

class Reachability {
 public:
  Reachability(const Installation& installation, const Platform& platform, Loader& loader,
               const NativeEntryPoints& entry_points, ProviderTerms terms);

  const LoadGraph& graph() const { return *graph_; }
  const Providers& providers() const { return providers_; }
  python::Evidence& evidence() const { return evidence_; }
  // What code opens by a name or path that leads to nothing, and the folders that it fails to add.
  const std::vector<Requests::Absent>& absent_libraries() const { return absent_libraries_; }

  // These may read Python, though they change no answer.
  std::vector<AbsentModule> absent_modules() const {
    return find_absent_modules(code_, is_replayed_ ? &*dlopen_model_ : nullptr);
  }
  Breakage breakage_of(const Load& load) const;
  const Breakage& breakage_of(const File& binary) const;
  // The line that opens the library, if the import of a top-level package depends on that.
  std::optional<python::SourceLine> opening_on_import(const File& library) const;

  // The files that the import of a top-level module loads, each after the libraries that it needs.
  std::vector<const File*> order_of_loading(std::string_view module) const;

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
  bool can_order_matter(const Loads& alone) const;
  bool asks_what_may_fail() const;
  bool opens_the_unexpected(const Loads& alone) const;
  Loads load_in_order(const Loads& alone);
  Replay::Setting setting_for(ReplayObserver& observer, const File* lost = nullptr) const;
  const TopRoots& walk_tops() const;
  const ImportGraph& walk_others() const;
  std::optional<Breakage> breakage_by_requests(const File& binary, bool of_tops_only) const;
  Breakage breakage_unasked(const File& entry, Role role) const;
  Breakage breakage_of_importing(const File& entry) const;
  const Breakage& breakage_of_entry(const File& entry, Role role) const;
  Breakage breakage_of_library(const File& library) const;
  bool is_named_by_a_binary(const File& library) const;

  const Tree& tree_;
  const Platform& platform_;
  mutable python::Code code_;
  mutable python::Evidence evidence_;
  mutable Providers providers_;
  mutable std::optional<DlopenModel> dlopen_model_;
  std::unique_ptr<const LoadGraph> graph_;
  std::vector<Requests::Absent> absent_libraries_;
  bool has_trouble_ = false;
  bool is_replayed_ = false;

  mutable size_t steps_left_ = limits::replay_steps;
  mutable std::optional<TopRoots> tops_;
  mutable std::optional<ImportGraph> imports_;
  mutable Requests requests_;
  mutable std::unordered_map<const File*, Breakage> breakages_;
  mutable std::unordered_map<const File*, Breakage> breakages_unasked_;
  mutable std::unordered_map<const File*, Loads> loads_with_;
  mutable std::optional<std::set<const Package*>> hosts_;
  mutable std::optional<std::map<std::pair<const Package*, std::string_view>, std::vector<const File*>>>
      namers_;
};

}  // namespace wheelaudit::analysis
