#include <elf.h>

#include "wheelaudit/formats/elf/image.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::formats {

std::vector<Section> read_sections(Source& source) {
  try {
    ElfImage image(source);
    const size_t w = image.word_size();
    const ByteView tail = image.header_tail();
    const std::uint64_t entry_size = image.header().is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    const Buffer table_bytes =
        source.read(image.word(tail, 2 * w), tail.u16(3 * w + 12) * entry_size, "section table");
    const ByteView table = image.view(table_bytes, "section table");
    const auto offset_of = [&](const ByteView& entry) { return image.word(entry, 8 + 2 * w); };
    const auto size_of = [&](const ByteView& entry) { return image.word(entry, 8 + 3 * w); };

    const ByteView names_entry = table.slice(tail.u16(3 * w + 14) * entry_size, entry_size);
    const Buffer name_bytes =
        source.read(offset_of(names_entry), std::min(size_of(names_entry), 4 * limits::mib), "section names");
    const ByteView names = image.view(name_bytes, "section names");
    std::vector<Section> sections;
    for (size_t at = 0; at < table.size(); at += entry_size) {
      const ByteView entry = table.slice(at, entry_size);
      const std::string_view name = as_text(names.from(entry.u32(0)).bytes()).substr(0, 64);
      sections.push_back({std::string(name.substr(0, name.find('\0'))), offset_of(entry), size_of(entry),
                          entry.u32(4) != SHT_NOBITS, (image.word(entry, 8) & SHF_EXECINSTR) != 0,
                          entry.u32(4), entry.u32(8 + 4 * w), image.word(entry, 8), image.word(entry, 8 + w),
                          image.word(entry, 16 + 5 * w)});
    }
    return sections;
  } catch (const Malformed&) {
    return {};
  }
}

}  // namespace wheelaudit::formats
