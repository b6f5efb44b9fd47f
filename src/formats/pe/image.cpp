#include "wheelaudit/formats/pe/image.hpp"

namespace wheelaudit::formats {

namespace {

constexpr std::uint64_t header_offset_field = 0x3C;
constexpr std::uint64_t file_header_size = 24;  // with the signature
constexpr std::uint64_t section_header_size = 40;

}  // namespace

std::optional<std::string> pe_cpu_of(Bytes head) {
  const ByteView start(head, "header");
  if (head.size() < header_offset_field + 4 || start.text(0, 2) != "MZ") return std::nullopt;
  const std::uint64_t at = start.u32(header_offset_field);
  if (at + 6 > head.size() || start.text(at, 4) != std::string_view("PE\0\0", 4)) return std::nullopt;
  switch (const std::uint16_t machine = start.u16(at + 4)) {
    case 0x014C:
      return "win32";
    case 0x8664:
      return "amd64";
    case 0xAA64:
      return "arm64";
    case 0x0200:
      return "ia64";
    default:
      return fmt::format("machine {:#x}", machine);
  }
}

PeImage::PeImage(Source& file, std::uint64_t file_size) : file_(file) {
  constexpr std::uint16_t magic_32 = 0x10B;
  constexpr std::uint16_t magic_64 = 0x20B;
  const std::uint64_t at = ByteView(file.read(header_offset_field, 4, "header").bytes(), "header").u32(0);
  const Buffer file_header = file.read(at, file_header_size, "header");
  const std::uint64_t sections = ByteView(file_header.bytes(), "header").u16(6);
  const std::uint64_t optional_size = ByteView(file_header.bytes(), "header").u16(20);
  if (sections > limits::pe_sections)
    throw LimitExceeded(fmt::format("it has more than {} sections", limits::pe_sections));
  const std::uint64_t table_at = at + file_header_size + optional_size;
  headers_ = file.read(0, table_at + sections * section_header_size, "table of sections");
  const ByteView headers(headers_.bytes(), "header");
  const auto erase = [&](const ByteView& field) {
    std::ranges::fill(headers_.span().subspan(field.bytes().data() - headers.bytes().data(), field.size()),
                      0);
  };

  const ByteView optional = headers.slice(at + file_header_size, optional_size);
  if (optional.u16(0) != magic_32 && optional.u16(0) != magic_64)
    throw Malformed("its header is for neither 32 nor 64 bits");
  word_size_ = optional.u16(0) == magic_64 ? 8 : 4;
  entry_point_ = optional.u32(16);
  base_ = word_size_ == 8 ? optional.u64(24) : optional.u32(28);
  const ByteView directories = optional.from(word_size_ == 8 ? 108 : 92);
  for (size_t index = 0; index < std::min<size_t>(directories.u32(0), directories_.size()); ++index) {
    const ByteView entry = directories.slice(4 + 8 * index, 8);
    directories_.at(index) = {entry.u32(0), entry.u32(4)};
    if (static_cast<Directory>(index) != Directory::imports) erase(entry);
  }
  erase(headers.slice(at + 12, 8));  // the symbol table, which is for debuggers
  read_sections(headers.from(table_at), file_size);
}

void PeImage::read_sections(const ByteView& table, std::uint64_t file_size) {
  constexpr std::uint32_t discardable = 1U << 25;
  constexpr std::uint32_t executable = 1U << 29;
  constexpr std::uint32_t writable = 1U << 31;
  for (std::uint64_t at = 0; at < table.size(); at += section_header_size) {
    const std::uint32_t flags = table.u32(at + 36);
    const Section section{{table.u32(at + 12), table.u32(at + 16)},
                          table.u32(at + 20),
                          (flags & executable) != 0,
                          (flags & (discardable | executable | writable)) == 0};
    if (section.offset == 0 || section.mapped.size == 0) continue;
    require_uncut(section.offset, section.mapped.size, file_size, "a section");
    sections_.push_back(section);
  }
}

std::uint64_t PeImage::offset_of(std::uint32_t address, std::string_view what) const {
  for (const Section& section : sections_)
    if (section.mapped.has(address)) return section.offset + (address - section.mapped.address);
  throw Malformed(fmt::format("its {} is at {:#x}, where no section lies", what, address));
}

Buffer PeImage::read(std::uint32_t address, std::uint64_t size, std::string_view what) {
  if (size == 0) return {};
  const std::uint64_t offset = offset_of(address, what);
  require_range(offset, size, file_.size(), what);
  require_small_table(size, what);
  Buffer bytes(size);
  file_.copy(offset, bytes.span(), what);
  return bytes;
}

std::string PeImage::c_string(std::uint32_t address, std::string_view what) {
  return file_.c_string(offset_of(address, what), what);
}

}  // namespace wheelaudit::formats
