#include "wheelaudit/systems/linux/loader/unseen.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/systems/linux/platform/gcc_symbols.hpp"
#include "wheelaudit/systems/linux/platform/glibc_symbols.hpp"

namespace wheelaudit {

bool has_library(const Load& load, std::string_view name) {
  return contains(load.objects, name, [](const LoadedObject& object) { return base_name(object.path); });
}

bool may_supply(std::string_view library, const LinuxLoad& load, const Import& import,
                const LoaderTraits& traits) {
  if (may_export(library, import.name)) return true;
  if (import.need >= 0) return false;
  // It may also bring in a part of the system's runtime that nothing else has.
  if (const std::optional<GccSymbol> symbol = find_gcc_symbol(import.name, *traits.architecture))
    return !has_library(load, symbol->library);
  const std::string home = GlibcSymbol(import.name, "", *traits.architecture).library_in(traits.version);
  return !home.empty() && !has_library(load, home);
}

}  // namespace wheelaudit
