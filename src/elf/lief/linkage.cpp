#include "wheelaudit/elf/linkage.hpp"

#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntryLibrary.hpp>
#include <LIEF/ELF/DynamicEntryRpath.hpp>
#include <LIEF/ELF/DynamicEntryRunPath.hpp>
#include <LIEF/ELF/DynamicSharedObject.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/SymbolVersionAuxRequirement.hpp>
#include <LIEF/ELF/SymbolVersionDefinition.hpp>
#include <LIEF/ELF/SymbolVersionRequirement.hpp>
#include <LIEF/logging.hpp>

#include <mutex>

#include "wheelaudit/model/errors.hpp"

namespace wheelaudit {

namespace {

namespace lief = LIEF::ELF;

constexpr std::uint16_t base_version_flag = 1;
constexpr std::uint16_t weak_version_flag = 2;
constexpr std::uint16_t version_index_mask = 0x7FFF;

std::unique_ptr<lief::Binary> parse(const std::vector<std::uint8_t>& image) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { LIEF::logging::disable(); });
  lief::ParserConfig config;
  config.parse_relocations = config.parse_dyn_symbols = config.parse_symtab_symbols = false;
  config.parse_notes = config.parse_overlay = false;
  std::unique_ptr<lief::Binary> binary = lief::Parser::parse(image, config);
  if (!binary) throw Malformed("its dynamic section cannot be decoded");
  return binary;
}

}  // namespace

VersionIndex read_linkage(const std::vector<std::uint8_t>& reduced_image, ElfFacts& facts) {
  const std::unique_ptr<const lief::Binary> binary = parse(reduced_image);
  for (const lief::DynamicEntry& entry : binary->dynamic_entries()) {
    if (const auto* library = entry.cast<lief::DynamicEntryLibrary>())
      facts.needed.push_back(library->name());
    if (const auto* soname = entry.cast<lief::DynamicSharedObject>()) facts.soname = soname->name();
    if (const auto* rpath = entry.cast<lief::DynamicEntryRpath>()) facts.rpath = rpath->rpath();
    if (const auto* runpath = entry.cast<lief::DynamicEntryRunPath>()) facts.runpath = runpath->runpath();
  }
  VersionIndex index;
  for (const lief::SymbolVersionRequirement& library : binary->symbols_version_requirement()) {
    for (const lief::SymbolVersionAuxRequirement& need : library.auxiliary_symbols()) {
      index.needs[need.other() & version_index_mask] = static_cast<int>(facts.version_needs.size());
      facts.version_needs.push_back({library.name(), need.name(), (need.flags() & weak_version_flag) != 0});
    }
  }
  for (const lief::SymbolVersionDefinition& definition : binary->symbols_version_definition()) {
    for (const lief::SymbolVersionAux& name : definition.symbols_aux()) {
      facts.version_definitions.push_back(name.name());
      if ((definition.flags() & base_version_flag) == 0)
        index.definitions[definition.ndx() & version_index_mask] = name.name();
    }
  }
  return index;
}

}  // namespace wheelaudit
