#include "wheelaudit/systems/linux/imports.hpp"

namespace wheelaudit::systems {

Strings imports_behind(const File& file, const formats::VersionNeed& need) {
  const formats::ElfFacts& elf = *formats::elf_of(file);
  Strings symbols;
  for (const formats::Import& import : elf.imports)
    if (import.need == &need - elf.version_needs.data()) symbols.push_back(import.name);
  sort_unique(symbols);
  return symbols;
}

Strings symbols_behind(const File& file, const formats::VersionNeed& need) {
  Strings symbols = transformed(imports_behind(file, need), demangle);
  sort_unique(symbols);
  return symbols;
}

Strings floating_point_imports(const formats::ElfFacts& elf) {
  Strings symbols;
  for (const formats::Import& import : elf.imports)
    if (import.name.starts_with("PyFPE_")) symbols.push_back(import.name);
  return symbols;
}

std::vector<std::pair<std::string, std::string>> banned_imports(const LinuxLoad& load,
                                                                const analysis::LoadedObject& object,
                                                                const Policy& policy) {
  std::vector<std::pair<std::string, std::string>> banned;
  const formats::ElfFacts& elf = *formats::elf_of(*object.file);
  for (const analysis::Dependency& dependency : object.dependencies) {
    if (dependency.object < 0 || load.at(dependency.object).comes_with_input) continue;
    const Row symbols = policy.banned_symbols(dependency.name);
    if (symbols.empty()) continue;
    for (const formats::Import& import : elf.imports) {
      const bool from_elsewhere = import.need >= 0 && elf.need_of(import)->library != dependency.name;
      if (!import.weak && !from_elsewhere && contains(symbols, import.name))
        banned.emplace_back(import.name, dependency.name);
    }
  }
  return banned;
}

}  // namespace wheelaudit::systems
