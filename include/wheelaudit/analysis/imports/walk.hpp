// Replays many roots, each in a process of its own that shares what its packages have imported.
#pragma once

#include "wheelaudit/analysis/imports/import_graph.hpp"
#include "wheelaudit/analysis/imports/replay.hpp"

namespace wheelaudit::analysis {

// Reads the code that they reach, on all threads, and with it the whole of some distributions.
void read_top_roots(python::Code& code, const TopRoots& tops, const std::set<const Package*>& whole);
// Without `only`, all of them.
void walk_top_roots(const Replay::Setting& setting, const TopRoots& tops,
                    const ImportMemo::Importers* only = nullptr);
// The roots among `leading`, and the functions of those modules.
void walk_other_roots(const Replay::Setting& setting, const TopRoots& tops, const ImportGraph& graph,
                      const ImportGraph::Modules& leading);

}  // namespace wheelaudit::analysis
