// An ELF file as the loader maps it. The ELF header gives the word size, the byte order, the CPU and the
// place of the program headers. Each PT_LOAD among those puts a range of the file at an address, and the
// loader's tables name one another by such addresses, not by offsets (System V gABI, chapters 4 and 5).
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::formats {

struct ProgramHeader {
  std::uint32_t type, flags;
  std::uint64_t offset, address, file_size, memory_size, alignment;
};

class ElfImage {
 public:
  // Reads the ELF header.
  explicit ElfImage(Source& source);

  const ElfHeader& header() const { return header_; }
  Source& source() { return source_; }
  size_t word_size() const { return header_.is_64_bit ? 8 : 4; }
  ByteView view(const Buffer& buffer, std::string_view what) const {
    return {buffer.bytes(), what, header_.little_endian};
  }
  std::uint64_t word(const ByteView& view, std::uint64_t at) const {
    return header_.is_64_bit ? view.u64(at) : view.u32(at);
  }
  // The fields of the ELF header from e_entry on.
  ByteView header_tail() const { return view(header_bytes_, "ELF header").from(24); }

  const std::vector<ProgramHeader>& read_program_headers();
  const std::vector<ProgramHeader>& program_headers() const { return program_headers_; }
  // How many bytes of the file are mapped from `address` on.
  std::uint64_t available_at(std::uint64_t address) const;
  Buffer read_at(std::uint64_t address, std::uint64_t size, std::string_view what);
  // Null if no segment maps it from the file.
  const ProgramHeader* segment_at(std::uint64_t address) const;

 private:
  std::uint64_t mapped_size(const ProgramHeader& segment) const;

  Source& source_;
  Buffer header_bytes_;
  ElfHeader header_;
  std::vector<ProgramHeader> program_headers_;
};

}  // namespace wheelaudit::formats
