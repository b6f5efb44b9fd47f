#include "wheelaudit/formats/elf/image.hpp"

#include <elf.h>

namespace wheelaudit::formats {

ElfImage::ElfImage(Source& source) : source_(source) {
  header_bytes_ = source.read(0, std::min<std::uint64_t>(source.size(), sizeof(Elf64_Ehdr)), "ELF header");
  const ByteView identity(header_bytes_.bytes(), "ELF header");
  if (identity.size() < sizeof(Elf32_Ehdr) ||
      (identity.u8(EI_CLASS) == ELFCLASS64 && identity.size() < sizeof(Elf64_Ehdr)))
    throw Malformed(
        fmt::format("it is cut short: {} cannot hold an ELF header", counted(source.size(), "byte")));
  const auto is_one_or_two = [&](int index) { return identity.u8(index) == 1 || identity.u8(index) == 2; };
  if (!is_one_or_two(EI_CLASS) || !is_one_or_two(EI_DATA))
    throw Malformed("its header names no valid class or byte order");
  header_.is_64_bit = identity.u8(EI_CLASS) == ELFCLASS64;
  header_.little_endian = identity.u8(EI_DATA) == ELFDATA2LSB;
  const ByteView fields = view(header_bytes_, "ELF header");
  header_.os_abi = fields.u8(EI_OSABI);
  header_.abi_version = fields.u8(EI_ABIVERSION);
  header_.padding_is_zero =
      fields.text(EI_PAD, EI_NIDENT - EI_PAD).find_first_not_of('\0') == std::string_view::npos;
  header_.version_is_current = fields.u8(EI_VERSION) == EV_CURRENT && fields.u32(20) == EV_CURRENT;
  header_.type = fields.u16(16);
  header_.machine = fields.u16(18);
  header_.flags = header_tail().u32(3 * word_size());
}

const std::vector<ProgramHeader>& ElfImage::read_program_headers() {
  const ByteView tail = header_tail();
  const size_t w = word_size();
  const std::uint64_t offset = word(tail, w);
  const std::uint64_t entry_size = tail.u16(3 * w + 6);
  const std::uint64_t count = tail.u16(3 * w + 8);
  if (entry_size != (header_.is_64_bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
    throw Malformed(fmt::format("its program headers claim {} bytes each", entry_size));
  if (!lies_within(offset, count * entry_size, source_.size()))
    throw Malformed(
        fmt::format("it is cut short: its program headers lie past its {} bytes", source_.size()));
  const Buffer table = source_.read(offset, count * entry_size, "program headers");
  for (std::uint64_t i = 0; i < count; ++i) {
    const ByteView entry = view(table, "program headers").slice(i * entry_size, entry_size);
    program_headers_.push_back({.type = entry.u32(0),
                                .flags = entry.u32(header_.is_64_bit ? 4 : 24),
                                .offset = word(entry, w),
                                .address = word(entry, 2 * w),
                                .file_size = word(entry, 4 * w),
                                .memory_size = word(entry, 5 * w),
                                .alignment = word(entry, entry_size - w)});
  }
  return program_headers_;
}

// Whole pages are mapped, and patchelf can leave a table in the rest of a segment's last one.
std::uint64_t ElfImage::mapped_size(const ProgramHeader& segment) const {
  if (segment.memory_size != segment.file_size || segment.file_size == 0 || segment.offset > source_.size())
    return segment.file_size;
  const std::uint64_t end =
      std::min(round_up(segment.offset + segment.file_size, smallest_page), source_.size());
  return std::max(end, segment.offset + segment.file_size) - segment.offset;
}

// A later segment is mapped over an earlier one.
const ProgramHeader* ElfImage::segment_at(std::uint64_t address) const {
  const ProgramHeader* in_last_page = nullptr;
  for (const ProgramHeader& segment : std::views::reverse(program_headers_)) {
    if (segment.type != PT_LOAD || address < segment.address) continue;
    if (address - segment.address < segment.file_size) return &segment;
    if (in_last_page == nullptr && address - segment.address < mapped_size(segment)) in_last_page = &segment;
  }
  return in_last_page;
}

std::uint64_t ElfImage::available_at(std::uint64_t address) const {
  const ProgramHeader* segment = segment_at(address);
  if (segment == nullptr) return 0;
  return mapped_size(*segment) - (address - segment->address);
}

Buffer ElfImage::read_at(std::uint64_t address, std::uint64_t size, std::string_view what) {
  if (size == 0) return {};
  // patchelf can leave a table running on into the next segment, so only its ends are looked up.
  const ProgramHeader* first = segment_at(address);
  const ProgramHeader* last = size <= available_at(address) ? first : segment_at(address + size - 1);
  if (first == nullptr || last == nullptr || size > source_.size() ||
      first->address - first->offset != last->address - last->offset)
    throw Malformed(fmt::format("its {} ({} bytes at address {:#x}) lies outside the loaded segments", what,
                                size, address));
  if (size > limits::elf_table)
    throw LimitExceeded(fmt::format("its {} is {}, and the limit is {}", what, human_size(size),
                                    human_size(limits::elf_table)));
  return source_.read(first->offset + (address - first->address), size, what);
}

}  // namespace wheelaudit::formats
