// The reader gives LIEF a reduced image and reads symbols itself. Its facts must equal LIEF's on the whole
// file.
#include <LIEF/ELF.hpp>
#include <catch2/catch_test_macros.hpp>
#include <link.h>

#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit {
namespace {

Strings libraries_of_this_process() {
  Strings paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* list) {
        if (object->dlpi_name[0] == '/') static_cast<Strings*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

std::string version_in_lief(const LIEF::ELF::Symbol& symbol) {
  const bool versioned = symbol.has_version() && symbol.symbol_version()->has_auxiliary_version();
  return versioned ? symbol.symbol_version()->symbol_version_auxiliary()->name() : "";
}

}  // namespace

TEST_CASE("the facts equal LIEF's on the whole file") {
  const Strings paths = libraries_of_this_process();
  REQUIRE(paths.size() >= 5);
  for (const std::string& path : paths) {
    CAPTURE(path);
    InputFile file(path);
    formats::ElfFacts facts;
    formats::read_elf(file, facts);
    const std::unique_ptr<const LIEF::ELF::Binary> whole = LIEF::ELF::Parser::parse(path);
    CHECK(facts.needed == whole->imported_libraries());

    Strings imports;
    Strings expected;
    Strings not_found;
    for (const formats::Import& import : facts.imports)
      imports.push_back(import.name + "@" +
                        (import.need < 0 ? "" : facts.version_needs.at(import.need).version));
    for (const LIEF::ELF::Symbol& symbol : whole->dynamic_symbols()) {
      if (symbol.name().empty() || symbol.is_local()) continue;
      if (symbol.shndx() == 0)
        expected.push_back(symbol.name() + "@" + version_in_lief(symbol));
      else if (facts.exports->defines(formats::SymbolRequest(symbol.name(), version_in_lief(symbol))) !=
               Answer::yes)
        not_found.push_back(symbol.name());
    }
    CHECK(imports == expected);
    CAPTURE(not_found);
    CHECK(not_found.empty());
    CHECK(facts.exports->defines(formats::SymbolRequest("no_library_has_this")) == Answer::no);
  }
}

}  // namespace wheelaudit
