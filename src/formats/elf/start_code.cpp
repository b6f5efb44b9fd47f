// The loader calls DT_INIT and the functions of DT_INIT_ARRAY as it loads a file, and their FINI twins at
// exit. A tool that moves code and leaves these addresses behind makes a file that links, loads, and crashes.
#include <elf.h>

#include "formats/elf/tables.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::formats {

namespace {

class StrayCallFinder {
 public:
  StrayCallFinder(ElfImage& image, const DynamicSection& dynamic, std::vector<std::uint64_t>& initialisers)
      : image_(image), dynamic_(dynamic), initialisers_(initialisers) {}

  std::vector<StrayCall> run() {
    using enum StrayCall::Source;
    if (const auto address = dynamic_.find(DT_INIT)) check(init, *address);
    if (const auto address = dynamic_.find(DT_FINI)) check(fini, *address);
    if (contains(image_.program_headers(), PT_INTERP, &ProgramHeader::type))
      check(entry_point, image_.word(image_.header_tail(), 0));
    add_array(init_array, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    add_array(fini_array, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    // An address lies in the array itself, unless a relocation brings it along.
    if (image_.header().type == ET_DYN && dynamic_.find(DT_RELACOUNT).value_or(0) > 0)
      check_relocated_entries();
    else
      check_stored_entries();
    return std::move(found_);
  }

 private:
  struct Array {
    StrayCall::Source source;
    std::uint64_t address, size;
  };

  void add_array(StrayCall::Source source, std::uint64_t address_tag, std::uint64_t size_tag) {
    const std::uint64_t size = dynamic_.find(size_tag).value_or(0) / image_.word_size() * image_.word_size();
    if (const auto address = dynamic_.find(address_tag); address && size > 0)
      arrays_.push_back({source, *address, size});
  }

  void check_stored_entries() {
    for (const Array& array : arrays_) {
      const Buffer bytes = image_.read_at(array.address, array.size, "list of initialisers");
      const ByteView entries = image_.view(bytes, "list of initialisers");
      const std::uint64_t end_mark = image_.header().is_64_bit ? UINT64_MAX : UINT32_MAX;
      for (size_t at = 0; at < entries.size(); at += image_.word_size())
        if (const std::uint64_t address = image_.word(entries, at); address != 0 && address != end_mark)
          check(array.source, address);
    }
  }

  // The relative relocations come first, sorted by the address that they fill in.
  void check_relocated_entries() {
    constexpr std::uint64_t entries_per_read = 1024;
    const std::uint64_t word = image_.word_size();
    const std::uint64_t table = dynamic_.find(DT_RELA).value_or(0);
    const std::uint64_t count =
        std::min(dynamic_.find(DT_RELACOUNT).value_or(0), dynamic_.find(DT_RELASZ).value_or(0) / (3 * word));
    std::uint64_t end = 0;
    for (const Array& array : arrays_) end = std::max(end, array.address + array.size);
    for (std::uint64_t first = 0; first < count && end > 0; first += entries_per_read) {
      const Buffer bytes = image_.read_at(
          table + first * 3 * word, std::min(entries_per_read, count - first) * 3 * word, "relocation table");
      const ByteView entries = image_.view(bytes, "relocation table");
      for (size_t at = 0; at < entries.size(); at += 3 * word) {
        const std::uint64_t place = image_.word(entries, at);
        if (place >= end) return;
        for (const Array& array : arrays_)
          if (place - array.address < array.size) check(array.source, image_.word(entries, at + 2 * word));
      }
    }
  }

  void check(StrayCall::Source source, std::uint64_t address) {
    if (++checked_ > 2 * limits::code_functions) return;
    const bool is_initialiser = source == StrayCall::Source::init || source == StrayCall::Source::init_array;
    if (is_initialiser && initialisers_.size() < limits::code_functions) initialisers_.push_back(address);
    if (!contains(found_, source, &StrayCall::source) && !is_code(address))
      found_.push_back({source, address});
  }

  bool is_code(std::uint64_t address) {
    const ProgramHeader* segment = last_mapped_over(address);
    if (segment == nullptr || (segment->flags & PF_X) == 0) return false;
    const std::uint64_t offset = address - segment->address + segment->offset;
    const std::uint64_t headers = image_.word(image_.header_tail(), image_.word_size());
    const bool wide = image_.header().is_64_bit;
    if (offset < (wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)) ||
        offset - headers < image_.program_headers().size() * (wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
      return false;
    // patchelf moves only what lies in the way of the program headers, and keeps the section table true.
    return offset >= 64 * limits::kib || may_be_in_code_section(offset);
  }

  const ProgramHeader* last_mapped_over(std::uint64_t address) const {
    for (const ProgramHeader& segment : std::views::reverse(image_.program_headers()))
      if (segment.type == PT_LOAD &&
          shares_page(address, segment.address, segment.memory_size, smallest_page))
        return &segment;
    return nullptr;
  }

  bool may_be_in_code_section(std::uint64_t offset) {
    if (!code_sections_) {
      code_sections_ = read_sections(image_.source());
      std::erase_if(*code_sections_, [](const Section& section) { return !section.is_code; });
      if (code_sections_->size() > limits::code_sections) code_sections_->clear();
    }
    return code_sections_->empty() || std::ranges::any_of(*code_sections_, [&](const Section& section) {
             return offset - section.offset < section.size;
           });
  }

  ElfImage& image_;
  const DynamicSection& dynamic_;
  std::vector<std::uint64_t>& initialisers_;
  std::vector<Array> arrays_;
  std::optional<std::vector<Section>> code_sections_;
  std::vector<StrayCall> found_;
  std::uint64_t checked_ = 0;
};

}  // namespace

std::vector<StrayCall> read_start_code(ElfImage& image, const DynamicSection& dynamic,
                                       std::vector<std::uint64_t>& initialisers) {
  // In the first ABI of 64-bit PowerPC, a function's address is that of a descriptor among the data.
  const ElfHeader& header = image.header();
  if (header.machine == EM_PPC64 && !header.little_endian && (header.flags & ppc64_abi_mask) != 2) return {};
  if (image.program_headers().size() > limits::code_program_headers) return {};
  return StrayCallFinder(image, dynamic, initialisers).run();
}

}  // namespace wheelaudit::formats
