#include "wheelaudit/analysis/imports/walk.hpp"

namespace wheelaudit::analysis {

namespace {

class OtherRootsWalk {
 public:
  OtherRootsWalk(const Replay::Setting& setting, const ImportGraph& graph,
                 const ImportGraph::Modules& leading)
      : setting_(setting), graph_(graph), functions_due_(leading) {
    std::vector<const python::Module*> roots = graph.tops();
    std::ranges::copy_if(leading, std::back_inserter(roots),
                         [&](const python::Module* module) { return graph.is_root(*module); });
    std::ranges::sort(roots, {},
                      [](const python::Module* module) { return std::tie(module->name, module->root); });
    ImportGraph::Modules listed;
    for (const python::Module* module : roots)
      for (const python::Module* each = module; each != nullptr && listed.insert(each).second;
           each = each->parent)
        children_[each->parent].push_back(each);
  }

  void visit_children(const python::Module* package, const Replay& earlier) {
    for (const python::Module* module : children_[package]) {
      Replay replay(setting_, &earlier);
      const Root root{graph_.is_top(*module)    ? Root::Kind::top_level
                      : graph_.is_root(*module) ? Root::Kind::module
                                                : Root::Kind::incidental,
                      module};
      // Whatever imports such a package answers for its failure.
      if (!replay.run(root)) continue;
      Replay(setting_, &replay).run_functions(replay, [&](const python::Module& each) {
        return functions_due_.erase(&each) > 0;
      });
      visit_children(module, replay);
    }
  }

 private:
  const Replay::Setting& setting_;
  const ImportGraph& graph_;
  ImportGraph::Modules functions_due_;

  std::unordered_map<const python::Module*, std::vector<const python::Module*>> children_;
};

}  // namespace

void read_top_roots(python::Code& code, const TopRoots& tops, const std::set<const Package*>& whole) {
  std::vector<python::Code::Start> starts;
  for (const auto* roots : {&tops.packages, &tops.helpers, &tops.commands, &tops.asked})
    for (const Root& root : *roots)
      if (root.module != nullptr)
        starts.push_back({root.module, root.function});
      else if (root.script != nullptr)
        code.steps_on_import(*root.script);
  code.read_ahead(std::move(starts), whole);
}

void walk_top_roots(const Replay::Setting& setting, const TopRoots& tops, const ImportMemo::Importers* only) {
  Replay start_up(setting);
  for (const Root& root : tops.at_start_up) start_up.run(root);
  const auto is_due = [&](const Root& root) { return only == nullptr || only->contains(&root); };
  for (const auto* roots : {&tops.packages, &tops.asked, &tops.commands, &tops.helpers})
    for (const Root& root : *roots)
      if (is_due(root) && (root.module != nullptr || root.script != nullptr))
        Replay(setting, &start_up).run(root);
}

void walk_other_roots(const Replay::Setting& setting, const TopRoots& tops, const ImportGraph& graph,
                      const ImportGraph::Modules& leading) {
  Replay start_up(setting);
  for (const Root& root : tops.at_start_up) start_up.run(root);
  OtherRootsWalk(setting, graph, leading).visit_children(nullptr, start_up);
}

}  // namespace wheelaudit::analysis
