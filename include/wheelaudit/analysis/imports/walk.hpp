// Replays many roots, each in a process of its own that shares what its packages have imported.
#pragma once

#include "wheelaudit/analysis/imports/import_graph.hpp"

namespace wheelaudit::analysis {

void walk_top_roots(const Replay::Setting& setting, const TopRoots& tops);

// The roots among `leading`, and the functions of those modules.
void walk_other_roots(const Replay::Setting& setting, const TopRoots& tops, const ImportGraph& graph,
                      ImportGraph::Modules leading);

}  // namespace wheelaudit::analysis
