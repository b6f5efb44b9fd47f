// Who imports whom, among all modules. It tells which of them nothing imports. Users may import those, so
// "not seen to be imported" never means optional. To make it, all the source is read.
#pragma once

#include "wheelaudit/analysis/imports/roots.hpp"

namespace wheelaudit::analysis {

class ImportGraph {
 public:
  using Modules = std::unordered_set<const python::Module*>;

  // To see what extension modules import, each is inflated again. Unless `follows_extensions`, that is done
  // only if one of them might otherwise be taken as optional.
  ImportGraph(python::Code& code, const TopRoots& tops, bool follows_extensions);

  bool follows_extensions() const { return follows_extensions_; }
  bool is_root(const python::Module& module) const { return roots_.contains(&module); }
  // Unknown if no code asks for the binary.
  Answer is_only_guarded(const File& binary) const;
  // The modules from which one of the binaries is reached, other than through a top-level package.
  Modules leading_to(const std::function<bool(const File&)>& is_of_interest) const;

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

  python::Code& code_;
  bool follows_extensions_ = false;
  std::unordered_map<const python::Module*, std::vector<Edge>> edges_;  // those of scripts are under null
  Modules tops_;
  Modules roots_;
  std::unordered_map<const File*, bool> is_only_guarded_;
};

}  // namespace wheelaudit::analysis
