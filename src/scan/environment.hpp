// What disk.cpp asks of an environment: which Python it has, and where that looks for modules.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::scan {

// Sets the environment's `python_fault`. Gives the folders of other releases that have been replaced by one
// for its own, and so are no part of it any more.
Strings inspect_python(Tree& environment);

// What pyvenv.cfg says, by its keys in lower case.
std::map<std::string, std::string> read_venv_settings(const std::string& root);

// Fills in what the environment has that is not read, and its `python_release`. Its distributions come first.
void read_python_path(Tree& environment);

}  // namespace wheelaudit::scan
