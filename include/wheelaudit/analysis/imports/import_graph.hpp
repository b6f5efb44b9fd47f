// Who imports whom, among the modules of one distribution. It tells which of them nothing imports. Users may
// import those, so "not seen to be imported" never means optional. To make it, all their source is read.
#pragma once

#include "wheelaudit/analysis/imports/roots.hpp"

namespace wheelaudit::analysis {

class ImportGraph {
 public:
  using Modules = std::unordered_set<const python::Module*>;

  // To see what extension modules import, each is inflated again. Unless `follows_extensions`, that is done
  // only if one of them might otherwise be taken as optional.
  ImportGraph(python::Code& code, const Package* owner, const TopRoots& tops, bool follows_extensions);

  bool follows_extensions() const { return follows_extensions_; }
  bool is_root(const python::Module& module) const { return roots_.contains(&module); }
  bool is_top(const python::Module& module) const { return tops_.contains(&module); }
  std::vector<const python::Module*> tops() const { return {tops_.begin(), tops_.end()}; }
  const std::vector<const File*>& binaries() const { return binaries_; }
  // Unknown if no code asks for the binary.
  Answer is_only_guarded(const File& binary) const;
  // The modules from which one of the binaries is reached, other than through a top-level package.
  Modules leading_to(std::span<const File* const> binaries) const;

 private:
  struct Edge {
    const python::Module* module = nullptr;
    const File* library = nullptr;
    bool is_guarded = false;
    bool is_inferred = false;  // from a string in a binary
  };

  const std::vector<Edge>& edges_of(const python::Module* module) const;
  void add_edges(const python::ScriptSteps& script, const python::Module* from);
  void spread(const python::Module* from, bool past_guards, Modules& reached) const;
  void choose_roots(const TopRoots& tops);

  bool is_own(const Root& root) const {
    return (root.script != nullptr ? root.script->package : root.module->owner()) == owner_;
  }

  python::Code& code_;
  const Package* owner_;
  const std::vector<const python::Module*>& modules_;
  std::unordered_map<const void*, std::vector<const python::Module*>> askers_;  // by module or binary
  std::vector<const File*> binaries_;                                           // that some module asks for
  bool follows_extensions_ = false;
  std::unordered_map<const python::Module*, std::vector<Edge>> edges_;  // those of scripts are under null
  Modules tops_;
  Modules roots_;
  std::unordered_map<const File*, bool> is_only_guarded_;
};

}  // namespace wheelaudit::analysis
