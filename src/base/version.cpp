#include "wheelaudit/base/version.hpp"

#include <fmt/ranges.h>

namespace wheelaudit::inline base {

Version Version::parse(std::string_view text) {
  Version version;
  for (const std::string_view part : split(text, '.')) {
    const auto number = parse_number(part);
    if (!number || *number > UINT32_MAX || version.size_ == version.parts_.size()) return {};
    version.parts_[version.size_++] = static_cast<std::uint32_t>(*number);
  }
  return version;
}

std::string Version::text(char separator) const {
  return fmt::to_string(fmt::join(parts_.begin(), parts_.begin() + size_, {&separator, 1}));
}

SymbolVersion::SymbolVersion(std::string_view name) : family(name) {
  const size_t underscore = name.rfind('_');
  if (underscore == std::string_view::npos) return;
  number = Version::parse(name.substr(underscore + 1));
  if (!number.empty()) family.resize(underscore);
}

}  // namespace wheelaudit::inline base
