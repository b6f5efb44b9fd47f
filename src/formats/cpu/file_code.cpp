#include "wheelaudit/formats/cpu/file_code.hpp"

namespace wheelaudit::formats {

Bytes FileCode::mapped_at(std::uint64_t address, bool must_be_code) {
  const auto segment =
      std::ranges::find_if(segments_.rbegin(), segments_.rend(),
                           [&](const CodeSegment& each) { return address - each.address < each.size; });
  if (segment == segments_.rend() || (must_be_code && !segment->is_code)) return {};
  const std::uint64_t offset = address - segment->address + segment->offset;
  const std::uint64_t in_segment = segment->size - (address - segment->address);
  const std::uint64_t least = std::min<std::uint64_t>(longest_instruction, in_segment);
  const Bytes in_memory = source.in_memory();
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
  const std::uint64_t end = std::min(start + page + 1 + longest_instruction, source.size());
  const auto [added, is_new] = held_.try_emplace(start);
  if (is_new) {
    added->second.resize(end - start);
    source.copy(start, added->second);
  }
  return offset - start < added->second.size() ? from(*added) : Bytes();
}

std::uint64_t FileCode::address_of(std::uint64_t offset) const {
  for (const CodeSegment& segment : segments_)
    if (offset - segment.offset < segment.size) return offset - segment.offset + segment.address;
  return 0;
}

std::vector<CodeSegment> executable_among(std::span<const CodeSegment> segments) {
  std::vector<CodeSegment> executable;
  for (const CodeSegment& segment : segments)
    if (segment.is_code && executable.size() < limits::code_segments) executable.push_back(segment);
  return executable;
}

std::vector<Reference> sweep_for_references(InstructionSet set, Source& file, const CodeSegment& segment,
                                            std::span<const std::uint64_t> targets, size_t most) {
  std::vector<Reference> all;
  std::map<std::uint64_t, size_t> counts;
  Buffer piece;
  // Each piece starts with the end of the last, so that the source is only read forwards.
  std::vector<std::uint8_t> code;
  for (std::uint64_t done = 0; done < segment.size; done += piece.bytes().size()) {
    piece = file.read(segment.offset + done, std::min(limits::mib, segment.size - done), "code");
    code.erase(code.begin(),
               code.end() - static_cast<std::ptrdiff_t>(std::min(code.size(), longest_reference)));
    const std::uint64_t start = segment.address + done - code.size();
    code.insert(code.end(), piece.bytes().begin(), piece.bytes().end());
    for (const Reference& found : find_references(set, code, start, targets))
      if ((all.empty() || found.from > all.back().from) && ++counts[found.to] <= most) all.push_back(found);
  }
  return all;
}

}  // namespace wheelaudit::formats
