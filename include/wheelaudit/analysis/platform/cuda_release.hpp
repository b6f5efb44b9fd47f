// Which CUDA a package was built for.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::analysis {

// From the CUDA libraries that the package needs or holds, its names and requirements, or else its GPU code.
// 0 if none shows.
unsigned cuda_major_of(const Tree& tree, const Package* package);

}  // namespace wheelaudit::analysis
