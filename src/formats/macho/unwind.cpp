// The table of compact unwinding in `__unwind_info` (Apple's mach-o/compact_unwind_encoding.h). An index
// leads to pages, whose entries each give an encoding to the code from one offset up to the next. Compilers
// give each function one. Code that was written in assembly mostly has the encoding 0.
#include "formats/macho/tables.hpp"

namespace wheelaudit::formats {

namespace {

// The last of the entries that starts at the offset or before it. Empty if there is none.
ByteView entry_for(const ByteView& entries, size_t entry_size, std::uint32_t start_mask,
                   std::uint64_t offset) {
  const auto indices = std::views::iota(size_t{0}, entries.size() / entry_size);
  const auto start_of = [&](size_t index) {
    return std::uint64_t{entries.u32(index * entry_size) & start_mask};
  };
  const auto count =
      static_cast<size_t>(std::ranges::upper_bound(indices, offset, {}, start_of) - indices.begin());
  return count == 0 ? entries.slice(0, 0) : entries.slice((count - 1) * entry_size, entry_size);
}

}  // namespace

bool has_unwind_encoding(const ByteView& table, std::uint64_t offset) {
  constexpr std::uint32_t compressed_page = 3;
  const ByteView in_index =
      entry_for(table.slice(table.u32(20), std::uint64_t{table.u32(24)} * 12), 12, ~0U, offset);
  if (in_index.size() == 0 || in_index.u32(4) == 0) return false;  // the last one only marks the end
  const ByteView page = table.from(in_index.u32(4));
  const auto entries_of_size = [&](size_t size) { return page.slice(page.u16(4), page.u16(6) * size); };
  if (page.u32(0) != compressed_page) {
    const ByteView entry = entry_for(entries_of_size(8), 8, ~0U, offset);
    return entry.size() != 0 && entry.u32(4) != 0;
  }
  // The top byte picks among the encodings of the whole table, and then those of the page.
  const ByteView entry = entry_for(entries_of_size(4), 4, 0xFFFFFF, offset - in_index.u32(0));
  if (entry.size() == 0) return false;
  const std::uint64_t pick = entry.u8(3);
  const std::uint64_t common = table.u32(8);
  return (pick < common ? table.u32(table.u32(4) + (4 * pick))
                        : page.u32(page.u16(8) + (4 * (pick - common)))) != 0;
}

}  // namespace wheelaudit::formats
