// An environment's Python may import more than its own .dist-info folders record: projects that setuptools
// installed as eggs, the folders that .pth files name, and in a venv with `include-system-site-packages`,
// those of the Python that it was made from (PEP 405; the `site` module).
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::scan {

// Fills in the environment's `other_projects` and `python_release`. Its distributions are read first.
void read_python_path(Tree& environment);

}  // namespace wheelaudit::scan
