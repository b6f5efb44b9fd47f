#include "systems/linux/platform/gcc_symbols.hpp"

#include "wheelaudit/base/table.hpp"

namespace wheelaudit::systems {

std::optional<GccSymbol> find_gcc_symbol(std::string_view name, const Architecture& architecture) {
  if (!name.starts_with('_')) return std::nullopt;
  static const SortedTable table("gcc-symbols.tsv");
  const Row row = table.find(name);
  if (row.empty()) return std::nullopt;
  GccSymbol symbol{row[1] == "c++" ? "libstdc++.so.6" : "libgcc_s.so.1", before(row[2], " ")};
  for (const std::string_view other : split(row[2], ' '))
    if (before(other, "=") == architecture.name) symbol.version = other.substr(architecture.name.size() + 1);
  return symbol;
}

}  // namespace wheelaudit::systems
