#include "systems/linux/loader/unseen.hpp"

#include "systems/linux/platform/gcc_symbols.hpp"
#include "systems/linux/platform/glibc_symbols.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"

namespace wheelaudit::systems {

bool has_library(const analysis::Load& load, std::string_view name) {
  return contains(load.objects, name,
                  [](const analysis::LoadedObject& object) { return base_name(object.path); });
}

bool may_supply(std::string_view library, const LinuxLoad& load, const formats::Import& import,
                const LoaderTraits& traits) {
  if (analysis::may_export(library, import.name)) return true;
  if (import.need >= 0) return false;
  // It may also bring in a part of the system's runtime that nothing else has.
  if (const std::optional<GccSymbol> symbol = find_gcc_symbol(import.name, *traits.architecture))
    return !has_library(load, symbol->library);
  const std::string home = GlibcSymbol(import.name, "", *traits.architecture).library_in(traits.version);
  return !home.empty() && !has_library(load, home);
}

}  // namespace wheelaudit::systems
