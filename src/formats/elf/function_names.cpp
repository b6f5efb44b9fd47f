// The full symbol table names every function, unless the file was stripped. The dynamic one names those that
// are exported (System V gABI, chapter 4, "Symbol Table").
#include <elf.h>

#include "formats/elf/tables.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::formats {

namespace {

constexpr std::uint64_t longest_name = 4 * limits::kib;

// Each place is handed out once, so many symbols over one range cost no more than one.
class UnnamedPlaces {
 public:
  explicit UnnamedPlaces(const std::vector<CodePlace*>& places) {
    for (CodePlace* place : places) by_address_.emplace(place->address, place);
  }

  bool empty() const { return by_address_.empty(); }
  void take_within(std::uint64_t start, std::uint64_t size, const auto& visit) {
    auto next = by_address_.lower_bound(start);
    for (; next != by_address_.end() && next->first - start < size; next = by_address_.erase(next)) {
      next->second->function_address = start;
      visit(*next->second);
    }
  }

 private:
  std::multimap<std::uint64_t, CodePlace*> by_address_;
};

void name_by_full_table(ElfImage& image, UnnamedPlaces& places, std::uint64_t largest_table) {
  const std::vector<Section> sections = read_sections(image.source());
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &Section::type);
  if (table == sections.end() || table->link >= sections.size() || table->size > largest_table) return;
  constexpr std::uint64_t piece_size = 8192 * sizeof(Elf64_Sym);
  std::multimap<std::uint64_t, CodePlace*> by_name_offset;
  for (std::uint64_t done = 0; done < table->size && !places.empty(); done += piece_size) {
    const Buffer piece =
        image.source().read(table->offset + done, std::min(piece_size, table->size - done), "symbol table");
    const ByteView symbols = image.view(piece, "symbol table");
    for (size_t at = 0; at + sizeof(Elf64_Sym) <= symbols.size(); at += sizeof(Elf64_Sym))
      if (ELF64_ST_TYPE(symbols.u8(at + 4)) == STT_FUNC)
        places.take_within(symbols.u64(at + 8), symbols.u64(at + 16),
                           [&](CodePlace& place) { by_name_offset.emplace(symbols.u32(at), &place); });
  }
  // The names are read in order, since going back in a member inflates it again.
  const Section& strings = sections[table->link];
  Buffer piece;
  std::uint64_t piece_start = 0;
  for (const auto& [offset, place] : by_name_offset) {
    if (offset >= strings.size) return;
    if (std::min(offset + longest_name, strings.size) > piece_start + piece.bytes().size()) {
      piece_start = offset;
      piece =
          image.source().read(strings.offset + offset, std::min(piece_size, strings.size - offset), "names");
    }
    const std::string_view name = as_text(piece.bytes()).substr(offset - piece_start, longest_name);
    place->function = name.substr(0, name.find('\0'));
  }
}

}  // namespace

void name_elf_functions(ElfImage& image, const CodeLinks& links, const std::vector<CodePlace*>& places,
                        std::uint64_t largest_table) {
  UnnamedPlaces unnamed(places);
  for (std::uint64_t index = 1;
       links.symbols != nullptr && index < links.symbols->count() && !unnamed.empty(); ++index)
    if (const DynamicSymbol symbol = links.symbols->symbol(index); symbol.address != 0)
      unnamed.take_within(symbol.address, symbol.size, [&](CodePlace& place) {
        place.function = links.symbols->name(index).substr(0, longest_name);
      });
  try {
    if (!unnamed.empty() && largest_table > 0) name_by_full_table(image, unnamed, largest_table);
  } catch (const Malformed&) {
    return;  // the loader does not read that table either
  }
}

}  // namespace wheelaudit::formats
