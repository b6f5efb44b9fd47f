// What the loaders of macOS, Windows, Android and Pyodide have in common. Each maps a file and then the
// libraries that it names, uses again what goes by a name already, and at last binds symbols. They differ in
// where they search and how they bind.
#pragma once

#include "systems/common/search.hpp"
#include "wheelaudit/analysis/loader/load_store.hpp"
#include "wheelaudit/analysis/loader/loader.hpp"

namespace wheelaudit::systems {

struct PlainLoad : analysis::Load {
  struct AbsentSymbols {
    int requester;
    const File* library;  // that they are asked of; null if any will do
    Strings names;
  };

  // What serves an object for one of its libraries. Null if nothing does.
  const analysis::LoadedObject* library_of(const analysis::LoadedObject& object, std::string_view name) const;

  std::vector<AbsentSymbols> absent_symbols;
  std::vector<const File*> unusable_libraries;
  Strings added_folders;
  analysis::OwnFolder own_folder = analysis::OwnFolder::searched;
};

inline const PlainLoad& as_plain(const analysis::Load& load) { return static_cast<const PlainLoad&>(load); }

class PlainLoader : public analysis::Loader {
 public:
  struct Manner {
    bool ignores_case = false;
    bool is_breadth_first = false;
    bool loads_optional = false;  // libraries that may be absent, if they are there
  };

  PlainLoader(const analysis::Installation& installation, const TagPlatform& platform, Manner manner)
      : installation_(installation),
        platform_(platform),
        files_(installation, manner.ignores_case),
        store_(std::make_shared<analysis::LoadStore>(installation)),
        manner_(manner) {}

  const analysis::Load& load(const File& file, analysis::Role role,
                             std::span<const analysis::Preload> earlier,
                             analysis::OwnFolder own_folder) final;
  analysis::Found find(const std::string& name) override;
  // No symbol is sought in what an earlier call has opened, unless a library names it.
  bool has_symbol_for(const analysis::Load& /*needy*/, const analysis::Load& /*other*/) const final {
    return false;
  }
  bool may_have_symbols_for(const analysis::Load& /*needy*/, const Strings& /*libraries*/) const final {
    return false;
  }
  std::unique_ptr<analysis::LoadGraph> graph_of(const analysis::Loads& loads) const final;

  // For a caller that only asks which files are loaded.
  void skip_symbols() { binds_ = false; }

 protected:
  // The requester's `parent` is the object that is being loaded for, and so on to the entry point.
  virtual void search(const PlainLoad& load, const analysis::LoadedObject& requester,
                      LibrarySearch& search) const = 0;
  // Records the symbols that one object of the load lacks.
  virtual void bind(PlainLoad& load, int object) = 0;
  // What later loads can ask for it by, with no search. Empty if nothing.
  virtual std::string_view name_of_loaded(const File& file, const Slice& slice) const = 0;

  template <class Facts>
  const Facts* facts_of(const File& file) const {
    return static_cast<const Facts*>(platform_.slice_of(file));
  }

  const analysis::Installation& installation_;
  const TagPlatform& platform_;
  WheelFiles files_;
  std::shared_ptr<analysis::LoadStore> store_;

 private:
  class Process;

  Manner manner_;
  bool binds_ = true;
};

}  // namespace wheelaudit::systems
