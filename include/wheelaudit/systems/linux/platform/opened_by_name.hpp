// Which GPU and MPI libraries a binary will open with dlopen. This is inferred, never certain.
#pragma once

#include "wheelaudit/loader/opening.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

std::vector<OpenedLibrary> libraries_opened_by(const File& file, const Tree& tree);

}  // namespace wheelaudit
