// A venv's bin/python is a link to a Python elsewhere, or a copy that needs that Python's standard library.
// It looks for packages only in the lib/pythonX.Y of its own release. So once the link leads to another
// release, as after an upgrade of the system, nothing that was installed imports. It is never run to find
// out.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::scan {

// Sets the environment's `python_fault`. Gives the folders of other releases that have been replaced by one
// for its own, and so are no part of it any more.
Strings inspect_python(Tree& environment);

// What pyvenv.cfg says, by its keys in lower case.
std::map<std::string, std::string> read_venv_settings(const std::string& root);

}  // namespace wheelaudit::scan
