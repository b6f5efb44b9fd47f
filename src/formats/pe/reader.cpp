// LIEF can read exports and delayed imports only from a copy of their whole section, so our code reads those.
#include "wheelaudit/formats/pe/reader.hpp"

#include "formats/pe/decoder.hpp"
#include "wheelaudit/base/io/name_budget.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

namespace {

void require_few_dlls(size_t so_far) {
  if (so_far >= limits::link_libraries)
    throw LimitExceeded(fmt::format("it names more than {} libraries", limits::link_libraries));
}

// Checks the bounds of each DLL's entry. The table ends at one that has no name or no addresses.
size_t count_imported_dlls(PeImage& image) {
  constexpr std::uint32_t entry_size = 20;
  const std::uint32_t table = image.directory(PeImage::Directory::imports).address;
  for (std::uint32_t count = 0; table != 0; ++count) {
    const Buffer bytes = image.read(table + count * entry_size, entry_size, "table of imports");
    const ByteView entry(bytes.bytes(), "table of imports");
    if (entry.u32(12) == 0 || entry.u32(16) == 0) return count;
    require_few_dlls(count);
    for (const std::uint32_t address : {entry.u32(0), entry.u32(12), entry.u32(16)})
      if (address != 0) image.read(address, 1, "table of imports");
  }
  return 0;
}

// A word for each, and then 0. With its top bit it is an ordinal, and else the address of a hint and a name.
Strings read_symbol_list(PeImage& image, std::uint32_t address, NameBudget& budget) {
  constexpr std::string_view what = "table of delayed imports";
  for (Strings symbols;; address += image.word_size()) {
    const Buffer word = image.read(address, image.word_size(), what);
    const std::uint32_t value = ByteView(word.bytes(), what).u32(0);
    const bool is_ordinal = word.bytes().back() >= 0x80;
    if (value == 0 && !is_ordinal) return symbols;
    symbols.push_back(
        budget.take(is_ordinal ? fmt::format("#{}", value & 0xFFFF) : image.c_string(value + 2, what)));
  }
}

// The loader does not read these: code in the file does. Before Visual C++ 7, an entry had no flag and held
// other addresses.
void read_delayed_imports(PeImage& image, PeFacts& facts) {
  constexpr std::string_view what = "table of delayed imports";
  constexpr std::uint32_t entry_size = 32;
  NameBudget budget;
  for (std::uint32_t address = image.directory(PeImage::Directory::delayed_imports).address; address != 0;
       address += entry_size) {
    const Buffer bytes = image.read(address, entry_size, what);
    const ByteView entry(bytes.bytes(), what);
    if ((entry.u32(0) & 1) == 0 || entry.u32(4) == 0) return;
    require_few_dlls(facts.imports.size());
    facts.imports.push_back({lower(budget.take(image.c_string(entry.u32(4), what))),
                             read_symbol_list(image, entry.u32(16), budget), true});
  }
}

}  // namespace

std::shared_ptr<PeFacts> read_pe(Source& file, std::string_view name) {
  PeImage image(file, file.size());
  const auto facts = std::make_shared<PeFacts>();
  const std::optional<std::string> cpu = pe_cpu_of(image.pruned_headers());
  if (!cpu) throw Malformed("it has no PE header");
  facts->cpu = *cpu;
  facts->exports = PeExports(image);
  std::ranges::copy_if(facts->exports.names_starting_with("Py"),
                       std::back_inserter(facts->module_entry_points), is_module_entry_point);
  const size_t dlls = count_imported_dlls(image);
  decode_headers_and_imports(image, *facts);
  if (facts->imports.size() < dlls)
    throw Malformed("the name of a DLL in its table of imports cannot be read");
  read_delayed_imports(image, *facts);
  for (const PeFacts::Imports& each : facts->imports)
    add_unique(each.is_delayed ? facts->optional : facts->needed, each.dll);
  if (facts->is_linkable()) facts->soname = lower(name);
  return facts;
}

}  // namespace wheelaudit::formats
