#include "wheelaudit/analysis/imports/walk.hpp"

namespace wheelaudit::analysis {

namespace {

class OtherRootsWalk {
 public:
  OtherRootsWalk(const Replay::Setting& setting, const TopRoots& tops, const ImportGraph& graph,
                 ImportGraph::Modules leading)
      : setting_(setting), graph_(graph), functions_due_(std::move(leading)) {
    for (const Root& root : tops.packages) tops_.insert(root.module);
    ImportGraph::Modules listed;
    for (const python::Module* module : setting.code.all_modules()) {
      if (!tops_.contains(module) && !(functions_due_.contains(module) && graph.is_root(*module))) continue;
      for (const python::Module* each = module; each != nullptr && listed.insert(each).second;
           each = each->parent)
        children_[each->parent].push_back(each);
    }
  }

  void visit_children(const python::Module* package, const Replay& earlier) {
    for (const python::Module* module : children_[package]) {
      Replay replay(setting_, &earlier);
      const Root root{tops_.contains(module)    ? Root::Kind::top_level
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
  ImportGraph::Modules tops_;
  std::unordered_map<const python::Module*, std::vector<const python::Module*>> children_;
};

}  // namespace

void walk_top_roots(const Replay::Setting& setting, const TopRoots& tops) {
  Replay start_up(setting);
  for (const Root& root : tops.at_start_up) start_up.run(root);
  for (const auto* roots : {&tops.packages, &tops.commands})
    for (const Root& root : *roots) Replay(setting, &start_up).run(root);
}

void walk_other_roots(const Replay::Setting& setting, const TopRoots& tops, const ImportGraph& graph,
                      ImportGraph::Modules leading) {
  Replay start_up(setting);
  for (const Root& root : tops.at_start_up) start_up.run(root);
  OtherRootsWalk(setting, tops, graph, std::move(leading)).visit_children(nullptr, start_up);
}

}  // namespace wheelaudit::analysis
