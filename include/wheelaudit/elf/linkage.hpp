#pragma once

#include <map>

#include "wheelaudit/model/elf_facts.hpp"

namespace wheelaudit {

// What the numbers in DT_VERSYM stand for.
struct VersionIndex {
  std::map<std::uint16_t, int> needs;  // to an index in ElfFacts::version_needs
  std::map<std::uint16_t, std::string> definitions;
};

// Has LIEF decode a reduced image into the libraries, search paths and versions of `facts`.
VersionIndex read_linkage(const std::vector<std::uint8_t>& reduced_image, ElfFacts& facts);

}  // namespace wheelaudit
