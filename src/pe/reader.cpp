#include "wheelaudit/pe/reader.hpp"

#include "wheelaudit/bytes/name_budget.hpp"
#include "wheelaudit/model/symbol_name.hpp"
#include "wheelaudit/pe/decoder.hpp"

namespace wheelaudit {

namespace {

// Checks the bounds of each DLL's entry. The table ends at one that has no name or no addresses.
size_t count_imported_dlls(PeImage& image) {
  constexpr std::uint32_t entry_size = 20;
  const std::uint32_t table = image.directory(PeImage::Directory::imports).address;
  for (std::uint32_t count = 0; table != 0; ++count) {
    const Buffer bytes = image.read(table + count * entry_size, entry_size, "table of imports");
    const ByteView entry(bytes.bytes(), "table of imports");
    if (entry.u32(12) == 0 || entry.u32(16) == 0) return count;
    if (count == limits::link_libraries)
      throw LimitExceeded(fmt::format("it names more than {} libraries", limits::link_libraries));
    for (const std::uint32_t address : {entry.u32(0), entry.u32(12), entry.u32(16)})
      if (address != 0) image.read(address, 1, "table of imports");
  }
  return 0;
}

// One table has an address for each ordinal, and two more give names to some of those. An address inside the
// directory is that of a forwarder's text. LIEF would need the whole section for this.
void read_exports(PeImage& image, PeFacts& facts) {
  constexpr std::string_view what = "table of exports";
  const PeImage::Range range = image.directory(PeImage::Directory::exports);
  if (range.address == 0) return;
  const Buffer header_bytes = image.read(range.address, 40, what);
  const ByteView header(header_bytes.bytes(), what);
  const std::uint64_t ordinal_count = header.u32(20);
  const std::uint64_t name_count = header.u32(24);
  const Buffer addresses = image.read(header.u32(28), 4 * ordinal_count, what);
  const Buffer names = image.read(header.u32(32), 4 * name_count, what);
  const Buffer indices = image.read(header.u32(36), 2 * name_count, what);

  NameBudget budget;
  const auto add = [&](std::string name, std::uint64_t index) {
    const std::uint32_t address = ByteView(addresses.bytes(), what).u32(4 * index);
    if (address == 0) return;
    if (is_module_entry_point(name)) facts.module_entry_points.push_back(name);
    facts.exports.emplace(std::move(name),
                          range.has(address) ? budget.take(image.c_string(address, what)) : "");
  };
  for (std::uint64_t index = 0; index < ordinal_count; ++index)
    add(budget.take(fmt::format("#{}", header.u32(16) + index)), index);
  for (std::uint64_t index = 0; index < name_count; ++index)
    add(budget.take(image.c_string(ByteView(names.bytes(), what).u32(4 * index), what)),
        ByteView(indices.bytes(), what).u16(2 * index));
}

}  // namespace

std::shared_ptr<const PeFacts> read_pe(Source& file, std::string_view name) {
  PeImage image(file);
  const auto facts = std::make_shared<PeFacts>();
  const std::optional<std::string> cpu = pe_cpu_of(image.pruned_headers());
  if (!cpu) throw Malformed("it has no PE header");
  facts->cpu = *cpu;
  read_exports(image, *facts);
  const size_t dlls = count_imported_dlls(image);
  decode_headers_and_imports(image, *facts);
  if (std::cmp_less(std::ranges::count(facts->imports, false, &PeFacts::Imports::is_delayed), dlls))
    throw Malformed("the name of a DLL in its table of imports cannot be read");
  for (const PeFacts::Imports& each : facts->imports)
    add_unique(each.is_delayed ? facts->optional : facts->needed, each.dll);
  if (facts->is_linkable()) facts->soname = lower(name);
  return facts;
}

}  // namespace wheelaudit
