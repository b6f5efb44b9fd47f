// Opens a file into a process that has other things loaded. The loader is told only of those that make a
// difference, so most files need no more than the load that they get alone, and equal loads are made once.
#pragma once

#include "wheelaudit/analysis/imports/order_effects.hpp"
#include "wheelaudit/analysis/imports/process_state.hpp"
#include "wheelaudit/analysis/imports/provider.hpp"

namespace wheelaudit::analysis {

class DlopenModel {
 public:
  struct Outcome {
    const Load* load = nullptr;     // none for a file that is not for this platform
    bool works = false;             // also if that cannot be known
    bool depends_on_order = false;  // or something later may depend on it
  };

  // `alone` are loads into a fresh Python that have been made already.
  DlopenModel(const Installation& installation, const Platform& platform, Loader& loader, const Loads& alone,
              Providers& providers);

  const OrderEffects& effects() const { return effects_; }
  // Call it before code that has been read is replayed.
  void expect_openings_of(python::Code& code);
  const Load& load_alone(const File& file, Role role) {
    return load_after(file, role, OwnFolder::searched, {}, {});
  }

  // `lazy_by` is the line that asks for RTLD_LAZY, if one does.
  Outcome open(const File& file, Role role, const ProcessState& state, const python::SourceLine& lazy_by = {},
               const python::DllSearch& search = {});
  // Puts what was opened into the process.
  void keep(const Opened& opened, ProcessState& state) const;
  Found find(const std::string& name, const ProcessState& state);
  // False only if ctypes.util.find_library is sure to find nothing for a name such as "z".
  bool may_find_library(const std::string& name);
  // Whether the platform's Python would take the file for its suffix.
  bool is_importable(const File& build) const;
  bool works(const Load& load) const;

 private:
  using Preloads = std::vector<Preload>;

  const Load& load_after(const File& file, Role role, OwnFolder own_folder, const Preloads& earlier,
                         const LoadContext& context);
  bool add_preload(const Opened& opened, Preloads& earlier) const;
  bool add_suppliers(const Load& load, const ProcessState& state, const python::DllSearch& search,
                     Preloads& earlier) const;
  std::string preload_of_better_copy(const Load& load, const ProcessState& state) const;
  LoadContext doubts_about(const Load& load, const ProcessState& state,
                           const python::SourceLine& lazy_by) const;

  void add_static_tls(const Load& load, const ProcessState& state, LoadContext& context) const;

  const Installation& installation_;
  const Platform& platform_;
  OrderEffects effects_;
  size_t files_expected_ = 0;
  size_t names_expected_ = 0;
  Loader& loader_;
  Providers& providers_;
  std::map<std::tuple<const File*, OwnFolder, Preloads, LoadContext>, const Load*> loads_;
  std::unordered_map<const Load*, Preloads> preloads_;
  mutable std::unordered_map<const Load*, bool> works_;
};

}  // namespace wheelaudit::analysis
