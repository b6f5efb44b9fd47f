#include "formats/elf/relocations.hpp"

#include <elf.h>

namespace wheelaudit::formats {

namespace {

// The types that elf_machine_rela handles in glibc's sysdeps/x86_64/dl-machine.h, with TPOFF32.
bool is_known_on_x86_64(std::uint32_t type) {
  constexpr std::array<std::uint32_t, 17> known{
      R_X86_64_NONE,      R_X86_64_64,        R_X86_64_PC32,   R_X86_64_COPY,     R_X86_64_GLOB_DAT,
      R_X86_64_JUMP_SLOT, R_X86_64_RELATIVE,  R_X86_64_32,     R_X86_64_DTPMOD64, R_X86_64_DTPOFF64,
      R_X86_64_TPOFF64,   R_X86_64_TPOFF32,   R_X86_64_SIZE32, R_X86_64_SIZE64,   R_X86_64_TLSDESC,
      R_X86_64_IRELATIVE, R_X86_64_RELATIVE64};
  return contains(known, type);
}

class RelocationReader {
 public:
  RelocationReader(ElfImage& image, const DynamicSection& dynamic, ElfFacts& facts,
                   std::vector<CodeLinks::Pointer>& pointers)
      : image_(image),
        dynamic_(dynamic),
        facts_(facts),
        pointers_(pointers),
        initialisers_(dynamic.find(DT_INIT_ARRAY).value_or(0)),
        initialisers_size_(dynamic.find(DT_INIT_ARRAYSZ).value_or(0)) {}

  void read_table(std::uint64_t address_tag, std::uint64_t size_tag, bool has_addend,
                  std::uint64_t relative_count) {
    const auto address = dynamic_.find(address_tag);
    if (!address) return;
    const std::uint64_t entry_size = image_.word_size() * (has_addend ? 3 : 2);
    const std::uint64_t count = dynamic_.find(size_tag).value_or(0) / entry_size;
    if (count > image_.source().size() / entry_size)
      throw Malformed("its relocation table is larger than the file");
    constexpr std::uint64_t entries_per_read = 4096;
    // The leading relative relocations, most of the table, name no symbol.
    for (std::uint64_t first = relative_count; first < count; first += entries_per_read) {
      const Buffer bytes =
          image_.read_at(*address + first * entry_size,
                         std::min(entries_per_read, count - first) * entry_size, "relocation table");
      const ByteView table = image_.view(bytes, "relocation table");
      for (size_t at = 0; at < table.size(); at += entry_size)
        note(image_.word(table, at), image_.word(table, at + image_.word_size()));
    }
  }

  std::vector<SymbolUse> take() { return std::move(uses_); }

 private:
  void note(std::uint64_t place, std::uint64_t info) {
    const bool wide = image_.header().is_64_bit;
    const std::uint64_t symbol = wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
    const auto type = static_cast<std::uint32_t>(wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
    if (type == 0) return;
    if (symbol >= uses_.size()) {
      if (symbol > std::min(image_.source().size(), limits::elf_table) / sizeof(Elf32_Sym))
        throw Malformed(fmt::format("a relocation names symbol {}, which it does not have", symbol));
      uses_.resize(symbol + 1);
    }
    const auto& known = facts_.architecture->relocation;
    SymbolUse& use = uses_[symbol];
    use.relocated = true;
    if (type != known.jump_slot) use.immediate = true;
    if (type == known.static_tls || (facts_.header.machine == EM_386 && type == R_386_TLS_TPOFF32))
      use.static_tls = true;
    if (type == known.tls_descriptor) use.tls_descriptor = true;
    const bool is_in_table =
        type == known.jump_slot || type == known.jump_slot - 1;  // GLOB_DAT comes before it
    if (symbol != 0 && (is_in_table || place - initialisers_ < initialisers_size_) &&
        pointers_.size() < limits::elf_imports)
      pointers_.push_back({place, symbol});
    if (type == known.indirect) facts_.uses_ifunc = true;
    if (facts_.header.machine == EM_X86_64 && !is_known_on_x86_64(type)) facts_.unknown_relocation = type;
  }

  ElfImage& image_;
  const DynamicSection& dynamic_;
  ElfFacts& facts_;
  std::vector<CodeLinks::Pointer>& pointers_;
  std::uint64_t initialisers_;
  std::uint64_t initialisers_size_;
  std::vector<SymbolUse> uses_;
};

}  // namespace

std::vector<SymbolUse> read_relocations(ElfImage& image, const DynamicSection& dynamic, ElfFacts& facts,
                                        std::vector<CodeLinks::Pointer>& pointers) {
  RelocationReader reader(image, dynamic, facts, pointers);
  reader.read_table(DT_RELA, DT_RELASZ, true, dynamic.find(DT_RELACOUNT).value_or(0));
  reader.read_table(DT_REL, DT_RELSZ, false, dynamic.find(DT_RELCOUNT).value_or(0));
  reader.read_table(DT_JMPREL, DT_PLTRELSZ, dynamic.find(DT_PLTREL) == DT_RELA, 0);
  std::ranges::sort(pointers, {}, &CodeLinks::Pointer::place);
  return reader.take();
}

}  // namespace wheelaudit::formats
