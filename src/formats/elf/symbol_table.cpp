// Each dynamic symbol has a name, a binding such as global or weak, a type, and the section that defines it.
// One that has no section is an import (System V gABI, chapter 4, "Symbol Table").
// Which definition serves a reference follows check_match in glibc's elf/dl-lookup.c, and find_sym2 in
// musl's ldso/dynlink.c.
#include <elf.h>

#include "formats/elf/relocations.hpp"
#include "formats/elf/symbol_hash.hpp"
#include "formats/elf/tables.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

namespace {

struct Symbol {
  bool is_defined() const { return section != SHN_UNDEF; }
  bool is_exported() const {
    return is_defined() && binding != STB_LOCAL && (visibility == STV_DEFAULT || visibility == STV_PROTECTED);
  }

  std::uint32_t name;
  std::uint16_t section;
  int binding;
  int type;
  int visibility;
  std::uint16_t version;
  bool hidden_version;
  std::uint64_t value;
};

class SymbolTable final : public Exports, public DynamicSymbols {
 public:
  SymbolTable(ElfImage& image, const DynamicSection& dynamic, Buffer strings, VersionIndex versions,
              ElfFacts& facts, CodeLinks& links)
      : Exports(facts.version_definitions),
        wide_(image.header().is_64_bit),
        hash_(image, dynamic),
        string_bytes_(std::move(strings)),
        strings_(image.view(string_bytes_, "string table")),
        versions_(std::move(versions)) {
    std::vector<SymbolUse> uses = read_relocations(image, dynamic, facts, links.pointers);
    // A hash table may leave out imports, which only the relocations then show.
    count_ = std::max<std::uint64_t>(hash_.symbol_count(), uses.size());
    if (count_ > 1) {
      symbol_bytes_ =
          image.read_at(dynamic.find(DT_SYMTAB).value_or(UINT64_MAX), count_ * entry_size(), "symbol table");
      if (const auto address = dynamic.find(DT_VERSYM))
        version_bytes_ = image.read_at(*address, count_ * 2, "symbol version table");
    }
    symbols_ = image.view(symbol_bytes_, "symbol table");
    symbol_versions_ = image.view(version_bytes_, "symbol version table");
    facts.has_hash_table = hash_.exists();
    // One pass over the strings saves a cache miss for each export.
    const std::string_view text = as_text(strings_.bytes());
    names_entry_points_ = long_text_mentions(text, "PyInit") || long_text_mentions(text, "PyModExport");
    uses.resize(count_ + 1);
    facts.uses_own_static_tls = uses[0].static_tls;
    facts.has_own_tls_descriptors = uses[0].tls_descriptor;
    for (std::uint64_t index = 1; index < count_; ++index) describe(at(index), uses[index], facts, links);
  }

  std::uint64_t count() const override { return count_; }

  DynamicSymbol symbol(std::uint64_t index) const override {
    const Symbol found = at(index);
    const bool is_function = found.is_defined() && found.type == STT_FUNC;
    return {is_function ? found.value : 0, wide_ ? symbols_.u64(index * entry_size() + 16) : 0,
            !found.is_defined()};
  }

  std::string_view name(std::uint64_t index) const override { return name_of(at(index)); }

  Answer defines(const SymbolRequest& request) const override {
    return answer_of(hash_.any_candidate(request, [&](std::uint64_t index) {
      if (index == 0 || symbols_.size() == 0) return false;
      const Symbol symbol = at(index);
      return symbol.is_exported() && is_named(symbol, request.name) && serves(symbol, request);
    }));
  }

  Strings list() const override {
    Strings names;
    for (std::uint64_t index = std::max<std::uint64_t>(hash_.first(), 1); index < hash_.symbol_count();
         ++index) {
      const Symbol symbol = at(index);
      if (!symbol.is_exported() || symbol.section == SHN_ABS) continue;
      const std::string_view version = version_of(symbol);
      names.push_back(fmt::format("{}{}{}", name_of(symbol),
                                  version.empty()         ? ""
                                  : symbol.hidden_version ? "@"
                                                          : "@@",
                                  version));
    }
    return names;
  }

  void for_each_name(const std::function<void(std::string_view)>& visit) const override {
    // A linker lets names share their ends, but not to this degree.
    const std::uint64_t most_bytes = 16 * strings_.size();
    std::uint64_t bytes = 0;
    for (std::uint64_t index = std::max<std::uint64_t>(hash_.first(), 1);
         index < hash_.symbol_count() && bytes <= most_bytes; ++index) {
      const Symbol symbol = at(index);
      if (!symbol.is_exported()) continue;
      const std::string_view name = text_from(symbol).substr(0, text_from(symbol).find('\0'));
      bytes += name.size();
      visit(name);
    }
  }

 private:
  size_t entry_size() const { return wide_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym); }

  Symbol at(std::uint64_t index) const {
    const ByteView entry = symbols_.slice(index * entry_size(), entry_size());
    const size_t info = wide_ ? 4 : 12;
    const std::uint16_t version = symbol_versions_.size() > 0 ? symbol_versions_.u16(index * 2) : 1;
    return {entry.u32(0),
            entry.u16(info + 2),
            ELF64_ST_BIND(entry.u8(info)),
            ELF64_ST_TYPE(entry.u8(info)),
            ELF64_ST_VISIBILITY(entry.u8(info + 1)),
            static_cast<std::uint16_t>(version & version_number_mask),
            (version & hidden_version_bit) != 0,
            wide_ ? entry.u64(8) : entry.u32(4)};
  }

  std::string_view name_of(const Symbol& symbol) const { return strings_.c_string(symbol.name); }

  // Many symbols may share one long name, so these do not look for its end.
  std::string_view text_from(const Symbol& symbol) const {
    return as_text(strings_.from(symbol.name).bytes());
  }
  bool is_named(const Symbol& symbol, std::string_view name) const {
    const std::string_view text = text_from(symbol);
    return text.size() > name.size() && text[name.size()] == '\0' && text.starts_with(name);
  }

  std::string_view version_of(const Symbol& symbol) const {
    const auto found = versions_.definitions.find(symbol.version);
    return found == versions_.definitions.end() ? std::string_view() : found->second;
  }

  bool serves(const Symbol& symbol, const SymbolRequest& request) const {
    constexpr std::uint16_t first_version = 2;
    const bool musl = request.libc == Libc::musl;
    const bool is_code_or_data = symbol.type <= STT_FUNC || symbol.type == STT_COMMON ||
                                 symbol.type == STT_TLS || (symbol.type == STT_GNU_IFUNC && !musl);
    const bool has_place =
        symbol.value != 0 || symbol.type == STT_TLS || (symbol.section == SHN_ABS && !musl);
    if (!is_code_or_data || !has_place) return false;
    if (musl) return !symbol.hidden_version;
    if (request.version.empty()) return symbol.version <= first_version || !symbol.hidden_version;
    const std::string_view version = version_of(symbol);
    return version == request.version || (version.empty() && !symbol.hidden_version);
  }

  void describe(const Symbol& symbol, SymbolUse use, ElfFacts& facts, CodeLinks& links) {
    if (symbol.name >= strings_.size()) throw Malformed("a symbol's name lies outside its string table");
    // A program defines its own copy of some imported data, which still needs the version.
    const auto need = symbol.version > 1 ? versions_.needs.find(symbol.version) : versions_.needs.end();
    if (symbol.is_defined() && need == versions_.needs.end()) {
      if (use.static_tls) facts.uses_own_static_tls = true;
      if (use.tls_descriptor) facts.has_own_tls_descriptors = true;
      if (names_entry_points_ && symbol.is_exported() && strings_.u8(symbol.name) == 'P')
        note_entry_point(symbol, facts, links);
      return;
    }
    if (symbol.binding == STB_LOCAL) return;
    facts.imports.push_back({std::string(name_of(symbol)), need == versions_.needs.end() ? -1 : need->second,
                             symbol.binding == STB_WEAK, use.relocated, use.immediate, use.static_tls});
    count_name(facts.imports.back().name);
  }

  void note_entry_point(const Symbol& symbol, ElfFacts& facts, CodeLinks& links) {
    if (!is_module_entry_point(text_from(symbol))) return;
    const std::string_view name = name_of(symbol);
    facts.module_entry_points.emplace_back(name);
    links.start_functions.push_back(symbol.value);
    count_name(name);
  }

  void count_name(std::string_view name) {
    copied_bytes_ += name.size();
    if (++copied_names_ > limits::elf_imports || copied_bytes_ > limits::elf_import_names)
      throw LimitExceeded("it imports too many symbols, or their names are too long");
  }

  bool wide_;
  SymbolHash hash_;
  Buffer string_bytes_;
  Buffer symbol_bytes_;
  Buffer version_bytes_;
  ByteView strings_;
  ByteView symbols_;
  ByteView symbol_versions_;
  VersionIndex versions_;
  bool names_entry_points_ = false;
  std::uint64_t count_ = 0;
  std::uint64_t copied_names_ = 0;
  std::uint64_t copied_bytes_ = 0;
};

}  // namespace

void read_symbols(ElfImage& image, const DynamicSection& dynamic, Buffer strings, VersionIndex versions,
                  ElfFacts& facts, CodeLinks& links) {
  const auto table =
      std::make_shared<SymbolTable>(image, dynamic, std::move(strings), std::move(versions), facts, links);
  facts.exports = table;
  links.symbols = table.get();
  // An initialiser that is exported comes into the list by its symbol.
  const std::uint64_t list = dynamic.find(DT_INIT_ARRAY).value_or(0);
  const std::uint64_t list_size = dynamic.find(DT_INIT_ARRAYSZ).value_or(0);
  for (const CodeLinks::Pointer& pointer : links.pointers)
    if (pointer.place - list < list_size)
      links.start_functions.push_back(table->symbol(pointer.symbol).address);
}

}  // namespace wheelaudit::formats
