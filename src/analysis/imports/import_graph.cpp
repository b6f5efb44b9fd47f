#include "wheelaudit/analysis/imports/import_graph.hpp"

namespace wheelaudit::analysis {

ImportGraph::ImportGraph(python::Code& code, const TopRoots& tops, bool follows_extensions) : code_(code) {
  // Only when all is read is it known which functions are called.
  for (const python::Module* module : code.all_modules())
    if (module->source != nullptr) code.steps_of(*module->source);
  for (const auto* roots : {&tops.at_start_up, &tops.commands})
    for (const Root& root : *roots)
      if (root.script != nullptr) add_edges(code.steps_of(*root.script), nullptr);
  for (const python::Module* module : code.all_modules())
    if (module->source != nullptr) add_edges(code.steps_of(*module->source), module);
  const auto is_guarded_binary = [](const Edge& edge) {
    return edge.is_guarded && edge.module != nullptr && !edge.module->builds.empty();
  };
  for (const auto& [module, edges] : edges_)
    follows_extensions = follows_extensions || std::ranges::any_of(edges, is_guarded_binary);
  follows_extensions_ = follows_extensions;
  for (const python::Module* module : code.all_modules())
    if (follows_extensions && !module->builds.empty())
      for (const python::Module* named : code.modules_named_by(*module))
        edges_[module].push_back({.module = named, .is_inferred = true});
  choose_roots(tops);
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
  for (const Root& root : tops.packages) tops_.insert(root.module);
  Modules reached;
  Modules wanted;
  const auto add_root = [&](const python::Module* module) {
    roots_.insert(module);
    spread(module, true, reached);
    spread(module, false, wanted);
  };
  add_root(nullptr);
  for (const Root& root : tops.commands) add_root(root.module);
  for (const python::Module* module : code_.all_modules())
    if (tops_.contains(module) || (!imported.contains(module) && !named.contains(module))) add_root(module);
  // What is left imports itself in a ring. And a string in a binary does not show that users leave a module
  // alone.
  for (const python::Module* module : code_.all_modules())
    if (!reached.contains(module) || (!imported.contains(module) && wanted.contains(module)))
      add_root(module);

  for (const python::Module* module : reached) {
    const auto add = [&](const File* binary, bool is_guarded) {
      bool& only_guarded = is_only_guarded_.try_emplace(binary, true).first->second;
      only_guarded = only_guarded && (is_guarded || !wanted.contains(module));
    };
    for (const Edge& edge : edges_of(module))
      if (edge.library != nullptr) add(edge.library, edge.is_guarded);
    if (module != nullptr)
      for (const File* build : module->builds) add(build, false);
  }
}

Answer ImportGraph::is_only_guarded(const File& binary) const {
  const auto found = is_only_guarded_.find(&binary);
  return found == is_only_guarded_.end() ? Answer::unknown : answer_of(found->second);
}

ImportGraph::Modules ImportGraph::leading_to(const std::function<bool(const File&)>& is_of_interest) const {
  std::unordered_map<const python::Module*, std::vector<const python::Module*>> importers;
  std::vector<const python::Module*> pending;
  for (const python::Module* module : code_.all_modules()) {
    bool leads =
        std::ranges::any_of(module->builds, [&](const File* build) { return is_of_interest(*build); });
    for (const Edge& edge : edges_of(module)) {
      if (edge.module != nullptr) importers[edge.module].push_back(module);
      leads = leads || (edge.library != nullptr && is_of_interest(*edge.library));
    }
    if (leads) pending.push_back(module);
  }
  Modules leading(pending.begin(), pending.end());
  while (!pending.empty()) {
    const python::Module* module = pending.back();
    pending.pop_back();
    if (tops_.contains(module)) continue;
    for (const python::Module* importer : importers[module])
      if (leading.insert(importer).second) pending.push_back(importer);
  }
  return leading;
}

}  // namespace wheelaudit::analysis
