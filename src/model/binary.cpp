
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit::inline model {

Strings Binary::cpus() const { return transformed(slices, &Slice::architecture_name); }

Binary::Format format_for(const PlatformTag& tag) {
  using enum PlatformTag::System;
  if (tag.system == macos || tag.system == ios) return Binary::Format::mach_o;
  return tag.system == windows   ? Binary::Format::pe
         : tag.system == pyodide ? Binary::Format::web_assembly
                                 : Binary::Format::elf;
}

}  // namespace wheelaudit::inline model
