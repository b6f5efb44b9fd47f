#include "wheelaudit/formats/macho/facts.hpp"

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

// The other slices of a universal file are not known here, so the loader compares the CPUs.
bool MachOFacts::can_share_process(const Slice& other) const {
  return dynamic_cast<const MachOFacts*>(&other) != nullptr;
}

bool MachOFacts::imports_modules() const {
  return std::ranges::any_of(imports, may_import_modules, &Import::name);
}

std::vector<std::string_view> MachOFacts::python_imports() const {
  std::vector<std::string_view> names;
  for (const Import& import : imports) {
    if (import.is_weak || !import.name.starts_with('_')) continue;
    const std::string_view name = std::string_view(import.name).substr(1);
    const bool is_of_interpreter = import.library < 0 ||
                                   mentions(dylibs[import.library - 1].name, "libpython") ||
                                   dylibs[import.library - 1].name.ends_with("/Python");
    if (is_of_interpreter && is_python_symbol(name)) names.push_back(name);
  }
  return names;
}

bool MachOFacts::defines(std::string_view name) const {
  return exports && exports->has(fmt::format("_{}", name));
}

void MachOFacts::describe(BinaryReport& report) const {
  if (!rpaths.empty()) report.rpath = join(rpaths, ":");
}

const MachOFacts::Build* MachOFacts::build_for(AppleSystem system) const {
  const auto found = std::ranges::find(builds, system, &Build::system);
  return found == builds.end() ? nullptr : &*found;
}

}  // namespace wheelaudit::formats
