// An x86 instruction is prefixes, an opcode in one of several maps, perhaps a ModRM byte that names a
// register and a second operand, a displacement and an immediate. The VEX, XOP and EVEX prefixes carry the
// map and the vector length themselves (Intel's Software Developer's Manual, volume 2, chapter 2 and appendix
// A).
#pragma once

#include "wheelaudit/formats/cpu/instruction.hpp"

namespace wheelaudit::formats {

struct X86Encoding {
  enum class Scheme : std::uint8_t { legacy, vex, xop, evex };
  // The prefix that selects among instructions with one opcode.
  enum class Prefix : std::uint8_t { none, x66, xF3, xF2 };

  bool has_memory_operand() const { return modrm < 0xC0; }
  // The middle field of ModRM. For some opcodes it selects the operation.
  int digit() const { return modrm >> 3 & 7; }
  bool is_in(int first, int last) const { return opcode >= first && opcode <= last; }

  Scheme scheme = Scheme::legacy;
  Prefix prefix = Prefix::none;
  std::uint8_t map = 0;  // 0 for one byte, then 0F, 0F 38 and 0F 3A
  std::uint8_t opcode = 0;
  std::uint8_t modrm = 0;
  std::uint8_t rex = 0;
  bool is_wide = false;
  bool is_256_bit = false;
  bool is_relative = false;  // the memory operand is at a distance from the next instruction
  std::int32_t displacement = 0;
  std::int64_t immediate = 0;
};

// Sets `needs` and `form`. No opcode of one byte needs anything.
void classify(const X86Encoding& encoding, Instruction& instruction);

}  // namespace wheelaudit::formats
