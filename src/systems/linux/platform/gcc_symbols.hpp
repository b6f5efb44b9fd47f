// libstdc++ and libgcc give each symbol the version of the release that added it. A reference that names no
// version passes the loader's check of versions, and fails only when it is looked up.
// policies/gcc-symbols.tsv has the symbols.
#pragma once

#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::systems {

struct GccSymbol {
  std::string_view library;  // its file name
  std::string_view version;  // GLIBCXX_3.4.29
};

std::optional<GccSymbol> find_gcc_symbol(std::string_view name, const Architecture& architecture);

}  // namespace wheelaudit::systems
