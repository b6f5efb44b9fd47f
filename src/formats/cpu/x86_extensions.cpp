// Which extension brought each opcode (Intel's Software Developer's Manual, volume 2, appendix A, and AMD's
// Architecture Programmer's Manual, volumes 4 and 6).
#include "formats/cpu/x86_encoding.hpp"

namespace wheelaudit::formats {

namespace {

using enum Extension;

// An opcode, or a range of them.
struct Opcodes {
  constexpr Opcodes(int only) : first(only), last(only) {}
  constexpr Opcodes(int from, int to) : first(from), last(to) {}

  int first, last;
};

bool is_any(const X86Encoding& encoding, std::initializer_list<Opcodes> ranges) {
  return std::ranges::any_of(ranges, [&](Opcodes range) { return encoding.is_in(range.first, range.last); });
}

Extensions of_two_byte_map(const X86Encoding& e) {
  using enum X86Encoding::Prefix;
  if (e.opcode == 0xC7) {
    if (e.has_memory_operand()) return e.digit() == 1 && e.is_wide ? cx16 : Extensions();
    return e.prefix == xF3 || e.digit() < 6 ? Extensions() : e.digit() == 6 ? rdrand : rdseed;
  }
  if (e.prefix == none) return {};
  // TZCNT is left out: older CPUs run it as BSF, and compilers rely on that.
  if (e.prefix == xF3 && e.opcode == 0xB8) return popcnt;
  if (e.prefix == xF3 && e.opcode == 0xBD) return lzcnt;
  if (is_any(e, {0x7C, 0x7D, 0xD0, 0xF0}) || (e.prefix != x66 && is_any(e, {0x12, 0x16}))) return sse3;
  return is_any(e, {0x78, 0x79}) || (e.prefix != x66 && e.opcode == 0x2B) ? sse4a : Extensions();
}

Extensions of_legacy(const X86Encoding& e) {
  if (e.map == 1) return of_two_byte_map(e);
  if (e.is_in(0xCE, 0xCF)) return gfni;
  if (e.is_in(0xC8, 0xCD)) return sha;
  if (e.is_in(0xDB, 0xDF)) return aes;
  if (e.map == 3) {
    if (e.opcode == 0x44) return pclmul;
    return e.opcode == 0x0F ? ssse3 : e.is_in(0x60, 0x63) ? sse4_2 : e.opcode <= 0x42 ? sse4_1 : Extensions();
  }
  if (e.is_in(0xF0, 0xF1)) return e.prefix == X86Encoding::Prefix::xF2 ? sse4_2 : movbe;
  if (e.opcode == 0xF6 && e.prefix != X86Encoding::Prefix::none) return adx;
  if (is_any(e, {{0x00, 0x0B}, {0x1C, 0x1E}})) return ssse3;
  return e.opcode == 0x37 ? sse4_2 : e.opcode <= 0x41 ? sse4_1 : Extensions();
}

// AVX has 256-bit floats. Integers of that width came with AVX2.
Extension of_vex(const X86Encoding& e) {
  if (e.map == 1) {
    if (is_any(e, {{0x41, 0x4B}, {0x90, 0x99}})) return avx512;  // mask registers
    const bool is_integer = is_any(e, {{0x60, 0x6D}, {0x70, 0x76}, {0xD1, 0xE5}, {0xE8, 0xEF}, {0xF1, 0xFE}});
    return e.is_256_bit && is_integer ? avx2 : avx;
  }
  if (e.is_in(0xCE, 0xCF)) return gfni;
  if (e.is_in(0xDB, 0xDF)) return e.is_256_bit ? vaes : aes;
  if (e.map == 3) {
    if (e.opcode == 0x1D) return f16c;
    if (e.is_in(0x30, 0x33)) return avx512;
    if (e.opcode == 0x44) return e.is_256_bit ? vaes : pclmul;
    if (e.is_in(0x48, 0x49)) return xop;
    if (is_any(e, {{0x5C, 0x5F}, {0x68, 0x7F}})) return fma4;
    const bool is_integer = is_any(e, {0x0E, 0x0F, 0x42, 0x4C});
    return is_any(e, {{0x00, 0x02}, 0x38, 0x39, 0x46}) || (e.is_256_bit && is_integer) ? avx2 : avx;
  }
  if (e.opcode == 0x13) return f16c;
  if (e.is_in(0x50, 0x53)) return avx_vnni;
  if (is_any(e, {0x49, 0x4B, 0x5C, 0x5E})) return amx;
  if (is_any(e, {{0x96, 0x9F}, {0xA6, 0xAF}, {0xB6, 0xBF}})) return fma;
  const bool is_new = is_any(e, {0x16, 0x36, {0x45, 0x47}, {0x58, 0x5A}, 0x78, 0x79, {0x8C, 0x93}}) ||
                      (e.is_in(0x18, 0x19) && !e.has_memory_operand());
  const bool is_integer = is_any(e, {{0x00, 0x0B}, {0x1C, 0x2B}, {0x30, 0x40}});
  return is_new || (e.is_256_bit && is_integer) ? avx2 : avx;
}

// `avx512` stands for the five parts of x86-64-v4.
Extension of_evex(const X86Encoding& e) {
  if (e.map >= 5) return avx512_fp16;
  if (e.map == 1) return avx512;
  const bool is_double_shift = e.map == 3 && e.is_in(0x70, 0x73);
  if (e.prefix != X86Encoding::Prefix::x66 && !is_double_shift)
    return e.map == 3 ? avx512_fp16 : is_any(e, {0x52, 0x72}) ? avx512_bf16 : avx512;
  if (e.is_in(0x70, 0x73)) return avx512_vbmi2;
  if (e.is_in(0xCE, 0xCF)) return gfni;
  if (e.map == 3) return e.opcode == 0x44 ? vaes : avx512;
  if (e.is_in(0xDC, 0xDF)) return vaes;
  if (e.is_in(0x50, 0x53)) return avx512_vnni;
  if (e.is_in(0x62, 0x63)) return avx512_vbmi2;
  if (e.is_in(0xB4, 0xB5)) return avx512_ifma;
  if (e.opcode == 0x55) return avx512_vpopcntdq;
  if (is_any(e, {0x54, 0x8F})) return avx512_bitalg;
  return e.opcode == 0x83 || (!e.is_wide && is_any(e, {0x75, 0x7D, 0x8D})) ? avx512_vbmi : avx512;
}

bool is_sse(const X86Encoding& e) {
  if (e.map > 1) return e.opcode < 0xC8;  // SHA has no other form
  return is_any(e,
                {{0x10, 0x17}, {0x28, 0x2F}, {0x50, 0x76}, {0x7C, 0x7F}, 0xC2, {0xC4, 0xC6}, {0xD0, 0xFE}});
}

}  // namespace

void classify(const X86Encoding& encoding, Instruction& instruction) {
  using enum X86Encoding::Scheme;
  using enum Instruction::Form;
  if (encoding.scheme == legacy) {
    instruction.needs = of_legacy(encoding);
    if (is_sse(encoding)) instruction.form = old;
  } else if (encoding.scheme == vex && encoding.map > 1 && encoding.opcode >= 0xF0) {
    // These work on general registers, and need no AVX.
    const bool is_first_set =
        encoding.map == 2 && encoding.prefix == X86Encoding::Prefix::none && encoding.opcode != 0xF5;
    instruction.needs = is_first_set ? bmi1 : bmi2;
  } else {
    instruction.form = modern;
    instruction.needs = avx;
    instruction.needs |= encoding.scheme == evex  ? avx512 | of_evex(encoding)
                         : encoding.scheme == vex ? Extensions(of_vex(encoding))
                                                  : Extensions(Extension::xop);
  }
}

}  // namespace wheelaudit::formats
