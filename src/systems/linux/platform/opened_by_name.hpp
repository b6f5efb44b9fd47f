// Which GPU and MPI libraries a binary will open with dlopen. This is inferred, never certain.
#pragma once

#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"

namespace wheelaudit::systems {

std::vector<analysis::OpenedLibrary> libraries_opened_by(const File& file, const Tree& tree);

}  // namespace wheelaudit::systems
