
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit {

Strings Binary::cpus() const {
  Strings names;
  names.reserve(slices.size());
  for (const auto& slice : slices) names.push_back(slice->architecture_name());
  return names;
}

Binary::Format format_for(const PlatformTag& tag) {
  using enum PlatformTag::System;
  if (tag.system == macos || tag.system == ios) return Binary::Format::mach_o;
  return tag.system == windows   ? Binary::Format::pe
         : tag.system == pyodide ? Binary::Format::web_assembly
                                 : Binary::Format::elf;
}

}  // namespace wheelaudit
