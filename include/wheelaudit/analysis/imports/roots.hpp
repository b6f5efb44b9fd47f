// Where imports start for certain: at each top-level package, command and .pth file, and at what the user
// names.
#pragma once

#include "wheelaudit/analysis/imports/request.hpp"
#include "wheelaudit/analysis/loader/installation.hpp"

namespace wheelaudit::analysis {

struct TopRoots {
  std::vector<Root> at_start_up;  // the .pth and .start files, whose code runs before all else
  std::vector<Root> packages;     // the top-level ones
  std::vector<Root> helpers;      // private modules at the top, which are there for a package to import
  std::vector<Root> commands;
  std::vector<Root> asked;  // with --import. One that is absent has neither a module nor a script
};

bool is_top_level(const python::Module& module, const python::ModuleIndex& modules);
TopRoots find_top_roots(python::Code& code, const AskedImports& asked = {});
// Only the commands, which takes less.
void add_commands(python::Code& code, TopRoots& tops);

}  // namespace wheelaudit::analysis
