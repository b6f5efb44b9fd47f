#include "formats/elf/dynamic.hpp"

#include <elf.h>

namespace wheelaudit::formats {

DynamicSection::DynamicSection(ElfImage& image, const ProgramHeader& segment) {
  // The loader reads up to DT_NULL, whatever size the segment claims.
  const size_t entry_size = 2 * image.word_size();
  const std::uint64_t most =
      std::min(image.available_at(segment.address) / entry_size, limits::elf_dynamic_entries);
  for (std::uint64_t first = 0; first < most; first += dynamic_entries_at_once) {
    const std::uint64_t count = std::min(dynamic_entries_at_once, most - first);
    const Buffer bytes =
        image.read_at(segment.address + first * entry_size, count * entry_size, "dynamic section");
    for (const DynamicEntry& entry : decode_dynamic_entries(image.header(), bytes.bytes())) {
      if (entry.tag == DT_NULL) return;
      entries_.push_back(entry);
    }
  }
  if (most == limits::elf_dynamic_entries)
    throw LimitExceeded(fmt::format("its dynamic section has more than {} entries", most));
  throw Malformed(most == 0 ? "its dynamic section lies outside the loaded segments"
                            : "its dynamic section has no end");
}

std::optional<std::uint64_t> DynamicSection::find(std::uint64_t tag) const {
  for (const DynamicEntry& entry : entries_ | std::views::reverse)
    if (entry.tag == tag) return entry.value;
  return std::nullopt;
}

std::string_view DynamicNames::take(std::uint64_t offset) {
  const std::string_view name = strings_.c_string(offset);
  taken_ += name.size() + 1;
  if (taken_ >= limits::elf_dynamic_names) throw LimitExceeded("its library and version names are too long");
  return name;
}

}  // namespace wheelaudit::formats
