#include "wheelaudit/formats/pe/facts.hpp"

#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

bool PeFacts::can_share_process(const Slice& other) const {
  const auto* pe = dynamic_cast<const PeFacts*>(&other);
  return pe != nullptr && pe->cpu == cpu;
}

bool PeFacts::imports_modules() const {
  return std::ranges::any_of(
      imports, [](const Imports& each) { return std::ranges::any_of(each.symbols, may_import_modules); });
}

std::vector<std::string_view> PeFacts::python_imports() const {
  std::vector<std::string_view> names;
  for (const Imports& each : imports)
    if (!python_dll_version(each.dll).empty())
      names.insert(names.end(), each.symbols.begin(), each.symbols.end());
  return names;
}

std::string_view python_dll_version(std::string_view dll) {
  if (!dll.starts_with("python") || !dll.ends_with(".dll")) return {};
  const std::string_view version = dll.substr(6, dll.size() - 10);
  const std::string_view flags =
      version.substr(std::min(version.find_first_not_of("0123456789"), version.size()));
  return flags != version && contains(std::array{"", "t", "_d", "t_d"}, flags) ? version : "";
}

}  // namespace wheelaudit::formats
