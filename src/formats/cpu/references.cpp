#include "wheelaudit/formats/cpu/references.hpp"

namespace wheelaudit::formats {

std::vector<Reference> find_references(InstructionSet set, Bytes code, std::uint64_t address,
                                       std::span<const std::uint64_t> targets) {
  std::vector<Reference> found;
  if (targets.empty()) return found;
  const auto note = [&](size_t at, std::uint64_t to) {
    if (to - targets.front() <= targets.back() - targets.front() && std::ranges::binary_search(targets, to))
      found.push_back({address + at, to});
  };
  const ByteView view(code, "code");
  if (set == InstructionSet::x86_64) {
    // A distance of four bytes follows CALL, JMP, a conditional jump, or a ModRM byte that asks for one.
    for (size_t at = 0; at + 5 <= code.size(); ++at)
      if ((code[at] & 0xFE) == 0xE8 || (code[at] & 0xC7) == 5 || (code[at] & 0xF0) == 0x80)
        note(at, address + at + 5 + static_cast<std::uint64_t>(static_cast<std::int32_t>(view.u32(at + 1))));
    return found;
  }
  for (size_t at = 0; at + 4 <= code.size(); at += 4) {
    const bool is_call_or_jump = (code[at + 3] & 0x7C) == 0x14;
    if (!is_call_or_jump && (code[at + 3] & 0x1F) != 0x10) continue;  // nor ADR or ADRP
    const Instruction first = decode_aarch64(code.subspan(at), address + at);
    if (first.action != Instruction::Action::take_page) {
      note(at, is_call_or_jump ? first.target : first.address);
      continue;
    }
    const auto in_page = std::ranges::lower_bound(targets, first.address);
    if (in_page == targets.end() || *in_page - first.address >= 4096) continue;
    for (size_t next = at + 4; next + 4 <= std::min(code.size(), at + longest_reference); next += 4) {
      const Instruction second = decode_aarch64(code.subspan(next), address + next);
      const bool adds =
          second.action == Instruction::Action::load || second.action == Instruction::Action::take_address;
      if (!adds || second.base != first.reg) continue;
      note(at, first.address + static_cast<std::uint64_t>(second.value));
      break;
    }
  }
  return found;
}

}  // namespace wheelaudit::formats
