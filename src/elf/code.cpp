#include "wheelaudit/elf/code.hpp"

#include <elf.h>

#include "wheelaudit/model/limits.hpp"

namespace wheelaudit {

Bytes ElfCode::mapped_at(std::uint64_t address, std::uint32_t flags) {
  const ProgramHeader* segment = image_.segment_at(address);
  if (segment == nullptr || (segment->flags & flags) != flags ||
      address - segment->address >= segment->file_size)
    return {};
  const std::uint64_t offset = address - segment->address + segment->offset;
  const std::uint64_t in_segment = segment->file_size - (address - segment->address);
  const std::uint64_t least = std::min<std::uint64_t>(longest_instruction, in_segment);
  const Bytes in_memory = image_.source().in_memory();
  if (const std::uint64_t near = std::min<std::uint64_t>(in_memory.size(), limits::member_head);
      offset < near && least <= near - offset)
    return in_memory.subspan(offset, std::min(in_segment, near - offset));

  const auto from = [&](const Excerpts::value_type& piece) {
    const Bytes rest = Bytes(piece.second).subspan(offset - piece.first);
    return rest.first(std::min<std::uint64_t>(rest.size(), in_segment));
  };
  // An excerpt may lie within a longer piece, which is then the one before it.
  auto piece = held_.upper_bound(offset);
  for (int tries = 0; tries < 2 && piece != held_.begin(); ++tries)
    if (--piece; offset + least <= piece->first + piece->second.size()) return from(*piece);

  const bool is_far = offset >= limits::member_head;
  if (is_far && far_reads_left_ == 0) return {};
  far_reads_left_ -= is_far ? 1 : 0;
  const std::uint64_t page = is_far ? 128 * limits::kib : 4 * limits::kib;
  // An odd start keeps it apart from the excerpts, which are even.
  const std::uint64_t start = std::max<std::uint64_t>(offset / page * page, 1) - 1;
  const std::uint64_t end = std::min(start + page + 1 + longest_instruction, image_.source().size());
  const auto [added, is_new] = held_.try_emplace(start);
  if (is_new) {
    added->second.resize(end - start);
    image_.source().copy(start, added->second);
  }
  return offset - start < added->second.size() ? from(*added) : Bytes();
}

Bytes ElfCode::at(std::uint64_t address) { return mapped_at(address, PF_X); }

MappedCode::Callee ElfCode::through(std::uint64_t pointer) {
  const auto found = std::ranges::lower_bound(links_.pointers, pointer, {}, &CodeLinks::Pointer::place);
  if (found != links_.pointers.end() && found->place == pointer) {
    const DynamicSymbol symbol = links_.symbols->symbol(found->symbol);
    return {symbol.address, symbol.is_import ? links_.symbols->name(found->symbol) : ""};
  }
  // A pointer that stays writable may be set by a test of the CPU. Where a relative relocation fills in
  // another, GNU ld also stores the address in place.
  const bool is_fixed = std::ranges::any_of(image_.program_headers(), [&](const ProgramHeader& segment) {
    return segment.type == PT_GNU_RELRO && pointer - segment.address < segment.memory_size;
  });
  const bool is_near = image_.source().size() <= limits::member_head;
  const Bytes stored = is_fixed && is_near ? mapped_at(pointer, 0) : Bytes();
  return {stored.size() >= 8 ? ByteView(stored, "pointer").u64(0) : 0};
}

std::vector<CodeRange> executable_ranges(const ElfImage& image) {
  std::vector<CodeRange> ranges;
  for (const ProgramHeader& segment : image.program_headers())
    if (segment.type == PT_LOAD && (segment.flags & PF_X) != 0 && segment.file_size > 0 &&
        ranges.size() < limits::code_segments)
      ranges.push_back({segment.address, segment.file_size});
  return ranges;
}

std::vector<Reference> sweep_for_references(InstructionSet set, ElfImage& image, CodeRange range,
                                            std::span<const std::uint64_t> targets, size_t most) {
  std::vector<Reference> all;
  std::map<std::uint64_t, size_t> counts;
  Buffer piece;
  // Each piece starts with the end of the last, so that the source is only read forwards.
  std::vector<std::uint8_t> code;
  for (std::uint64_t done = 0; done < range.size; done += piece.bytes().size()) {
    piece = image.read_at(range.address + done, std::min(limits::mib, range.size - done), "code");
    code.erase(code.begin(),
               code.end() - static_cast<std::ptrdiff_t>(std::min(code.size(), longest_reference)));
    const std::uint64_t start = range.address + done - code.size();
    code.insert(code.end(), piece.bytes().begin(), piece.bytes().end());
    for (const Reference& found : find_references(set, code, start, targets))
      if ((all.empty() || found.from > all.back().from) && ++counts[found.to] <= most) all.push_back(found);
  }
  return all;
}

}  // namespace wheelaudit
