// An ELF file has two tables of contents. Program headers are for the loader, and lead to the segments, the
// notes and the dynamic section. Section headers are for linkers and debuggers, and a file loads without them
// (System V gABI, chapter 4, "File Format").
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/elf/code_links.hpp"
#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::formats {

constexpr std::string_view elf_magic = "\177ELF";

enum class ElfDepth : std::uint8_t { without_symbols, full };

// Reads what the loader reads: the program headers and the dynamic section. The section table serves only to
// tell debug files and stray initialisers. Throws Malformed or LimitExceeded, and then leaves in `facts` what
// it had read.
void read_elf(Source& source, ElfFacts& facts, ElfDepth depth = ElfDepth::full, CodeLinks* links = nullptr);

struct Section {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool has_content = true;
  bool is_code = false;
  std::uint32_t type = 0;
  std::uint32_t link = 0;  // the index of a section that it refers to
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t entry_size = 0;
};

// Empty if the table is absent or damaged, which the loader does not mind.
std::vector<Section> read_sections(Source& source);

// Where the flags of PT_GNU_STACK lie in the file, if it has that header.
std::optional<std::uint64_t> stack_flags_offset(Source& source);

}  // namespace wheelaudit::formats
