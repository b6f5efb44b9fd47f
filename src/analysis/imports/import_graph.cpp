#include "wheelaudit/analysis/imports/import_graph.hpp"

namespace wheelaudit::analysis {

ImportGraph::ImportGraph(python::Code& code, const Package* owner, const TopRoots& tops,
                         bool follows_extensions)
    : code_(code), owner_(owner), modules_(code.modules_of(owner)) {
  // Only when all is read is it known which functions are called.
  code.read_whole({owner});
  for (const auto* roots : {&tops.at_start_up, &tops.commands})
    for (const Root& root : *roots)
      if (root.script != nullptr && is_own(root)) add_edges(code.steps_of(*root.script), nullptr);
  for (const python::Module* module : modules_)
    if (module->source != nullptr) add_edges(code.steps_of(*module->source), module);
  const auto is_guarded_binary = [](const Edge& edge) {
    return edge.is_guarded && edge.module != nullptr && !edge.module->builds.empty();
  };
  for (const auto& [module, edges] : edges_)
    follows_extensions = follows_extensions || std::ranges::any_of(edges, is_guarded_binary);
  follows_extensions_ = follows_extensions;
  if (follows_extensions) code.search_extensions(modules_);
  for (const python::Module* module : modules_)
    if (follows_extensions && !module->builds.empty())
      for (const python::Module* named : code.modules_named_by(*module))
        edges_[module].push_back({.module = named, .is_inferred = true});
  choose_roots(tops);
  const auto add_binary = [&](const File* binary, const python::Module* module) {
    if (askers_[binary].empty()) binaries_.push_back(binary);
    askers_[binary].push_back(module);
  };
  for (const python::Module* module : modules_) {
    for (const File* build : module->builds) add_binary(build, module);
    for (const Edge& edge : edges_of(module))
      edge.library != nullptr ? add_binary(edge.library, module) : askers_[edge.module].push_back(module);
  }
}

const std::vector<ImportGraph::Edge>& ImportGraph::edges_of(const python::Module* module) const {
  static const std::vector<Edge> none;
  const auto found = edges_.find(module);
  return found == edges_.end() ? none : found->second;
}

void ImportGraph::add_edges(const python::ScriptSteps& script, const python::Module* from) {
  std::vector<Edge>& edges = edges_[from];
  const auto add = [&](const python::Step& step, bool is_guarded) {
    for (const File* library : step.libraries) edges.push_back({nullptr, library, is_guarded});
    if (step.kind != python::Step::Kind::import) return;
    // A module's own packages have been imported before it.
    for (const python::Module* module = step.module;
         module != nullptr && (from == nullptr || !from->is_within(*module)); module = module->parent)
      edges.push_back({module, nullptr, is_guarded});
  };
  for_each_step(script.steps, add);
  for (const python::FunctionSteps& function : script.functions)
    if (!code_.is_called(function)) for_each_step(function.steps, add);
}

void ImportGraph::spread(const python::Module* from, bool past_guards, Modules& reached) const {
  std::vector<const python::Module*> pending;
  if (reached.insert(from).second) pending.push_back(from);
  while (!pending.empty()) {
    const python::Module* module = pending.back();
    pending.pop_back();
    for (const Edge& edge : edges_of(module))
      if (edge.module != nullptr && (past_guards || !edge.is_guarded) && reached.insert(edge.module).second)
        pending.push_back(edge.module);
  }
}

void ImportGraph::choose_roots(const TopRoots& tops) {
  Modules imported;
  Modules named;
  for (const auto& [from, edges] : edges_)
    for (const Edge& edge : edges) (edge.is_inferred ? named : imported).insert(edge.module);
  for (const Root& root : tops.packages)
    if (is_own(root)) tops_.insert(root.module);
  Modules reached;
  Modules wanted;
  const auto add_root = [&](const python::Module* module) {
    roots_.insert(module);
    spread(module, true, reached);
    spread(module, false, wanted);
  };
  add_root(nullptr);
  for (const Root& root : tops.commands)
    if (is_own(root)) add_root(root.module);
  for (const python::Module* module : modules_)
    if (tops_.contains(module) || (!imported.contains(module) && !named.contains(module))) add_root(module);
  // What is left imports itself in a ring. And a string in a binary does not show that users leave a module
  // alone.
  for (const python::Module* module : modules_)
    if (!reached.contains(module) || (!imported.contains(module) && wanted.contains(module)))
      add_root(module);

  for (const python::Module* module : reached) {
    const auto add = [&](const File* binary, bool is_guarded) {
      bool& only_guarded = is_only_guarded_.try_emplace(binary, true).first->second;
      only_guarded = only_guarded && (is_guarded || !wanted.contains(module));
    };
    for (const Edge& edge : edges_of(module))
      if (edge.library != nullptr) add(edge.library, edge.is_guarded);
    if (module != nullptr && module->owner() == owner_)
      for (const File* build : module->builds) add(build, false);
  }
}

Answer ImportGraph::is_only_guarded(const File& binary) const {
  const auto found = is_only_guarded_.find(&binary);
  return found == is_only_guarded_.end() ? Answer::unknown : answer_of(found->second);
}

ImportGraph::Modules ImportGraph::leading_to(std::span<const File* const> binaries) const {
  Modules leading;
  std::vector<const python::Module*> pending;
  const auto add_askers = [&](const void* asked) {
    if (const auto* askers = find_in(askers_, asked))
      for (const python::Module* asker : *askers)
        if (leading.insert(asker).second) pending.push_back(asker);
  };
  for (const File* binary : binaries) add_askers(binary);
  while (!pending.empty()) {
    const python::Module* module = pending.back();
    pending.pop_back();
    if (!tops_.contains(module)) add_askers(module);
  }
  return leading;
}

}  // namespace wheelaudit::analysis
