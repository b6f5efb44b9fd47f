// Where imports start for certain: at each top-level package, command and .pth file.
#pragma once

#include "wheelaudit/analysis/imports/replay.hpp"

namespace wheelaudit::analysis {

struct TopRoots {
  std::vector<Root> at_start_up;  // the .pth files, whose code runs before all else
  std::vector<Root> packages;     // the top-level ones
  std::vector<Root> commands;
  // Commands whose module is missing from a package of the tree: each one's name, and the module's.
  std::vector<std::pair<std::string, std::string>> broken_commands;
};

bool is_top_level(const python::Module& module, const python::ModuleIndex& modules);
// In an environment, only the distributions that have binaries count.
TopRoots find_top_roots(python::Code& code);
// Only the commands of a wheel, which takes less.
void add_commands(python::Code& code, TopRoots& tops);

}  // namespace wheelaudit::analysis
