#include "systems/linux/rules/symbol_home.hpp"

namespace wheelaudit::systems {

namespace {

// What a library's symbols have in common: `FT` of FT_Load_Glyph, `cuda` of cudaMalloc, `at` of at::empty.
std::string_view family_of(std::string_view symbol) {
  if (symbol.starts_with("_Z")) {
    symbol.remove_prefix(std::min(symbol.find_first_not_of("_ZNKTVI"), symbol.size()));
    const std::string_view digits = symbol.substr(0, symbol.find_first_not_of("0123456789"));
    return symbol.substr(digits.size(), parse_number(digits).value_or(0));
  }
  symbol.remove_prefix(std::min(symbol.find_first_not_of('_'), symbol.size()));
  const size_t lower_case = symbol.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  return lower_case == 0 ? before(symbol, "_") : symbol.substr(0, lower_case);
}

}  // namespace

// A version names its library. Otherwise it is the one from which the file takes most symbols of that family.
const File* likely_home_of(const LinuxLoad& load, const MissingSymbol& missing) {
  const analysis::LoadedObject& user = load.at(missing.requester);
  const formats::ElfFacts& elf = *formats::elf_of(*user.file);
  const formats::VersionNeed* need = elf.need_of(*missing.import);
  const std::string_view family = family_of(missing.import->name);
  std::vector<formats::SymbolRequest> kin;
  for (const formats::Import& import : elf.imports)
    if (!family.empty() && family_of(import.name) == family) kin.emplace_back(import.name);

  const File* home = nullptr;
  std::ptrdiff_t most = 0;
  for (const analysis::Dependency& dependency : user.dependencies) {
    const File* library = dependency.object >= 0 ? load.at(dependency.object).file : nullptr;
    if (library == nullptr || !library->is_from_inputs()) continue;
    if (need != nullptr && need->library == dependency.name) return library;
    const std::ptrdiff_t defined = std::ranges::count_if(
        kin, [&](const formats::SymbolRequest& each) { return formats::exports_symbol(*library, each); });
    if (need == nullptr && defined > most) std::tie(home, most) = std::tie(library, defined);
  }
  return home;
}

}  // namespace wheelaudit::systems
