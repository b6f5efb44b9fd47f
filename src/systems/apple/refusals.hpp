// What dyld refuses in a file's load commands (mach_o/UnsafeHeader.cpp and mach_o/Policy.cpp in dyld-1378).
// Most of its checks spare a file that was linked against an older SDK than the one that brought the check.
#pragma once

#include "wheelaudit/formats/macho/facts.hpp"

namespace wheelaudit::systems {

struct DyldRefusal {
  std::string_view name;  // of the cause
  std::string fault;      // "it has ..."
  std::string dyld_says;
  std::string help;
  bool is_certain = true;  // if not, only macOS 15.4 is known to refuse it
};

std::vector<DyldRefusal> dyld_refusals(const formats::MachOFacts& slice, formats::AppleSystem system);

}  // namespace wheelaudit::systems
