// The length and the effect of an x86-64 instruction. x86_encoding.hpp explains the parts.
#include "formats/cpu/x86_encoding.hpp"

namespace wheelaudit::formats {

namespace {

using Scheme = X86Encoding::Scheme;
using Prefix = X86Encoding::Prefix;

// What follows each opcode. `m` is ModRM. `b`, `w` and `d` are 1, 2 and 4 bytes, `z` is 2 or 4, `v` is 2, 4
// or 8, `o` is an address and `e` is 3 bytes. A capital has ModRM too, and `G` and `H` have `b` and `z` only
// for TEST. `x` is no instruction that a program may run.
// clang-format off
constexpr std::string_view one_byte_operands =
    "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx"
    "xxxxxxxxxxxxxxxx" "................" "xxxmxxxxzZbB...." "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.xxBZe.w..bx." "mmmmxxx.mmmmmmmm" "bbbbbbbbddxb...." "x.xx..GH......mm";
constexpr std::string_view two_byte_operands =
    "mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "dddddddddddddddd" "mmmmmmmmmmmmmmmm" "...mBmmm...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on
static_assert(one_byte_operands.size() == 256 && two_byte_operands.size() == 256);

// It is given room to spare, so that only the whole length needs a check.
class X86Reader {
 public:
  static constexpr size_t room = 48;

  explicit X86Reader(const std::uint8_t* bytes) : bytes_(bytes) {}

  // False if it is no instruction.
  bool read(X86Encoding& encoding) {
    read_opcode(read_prefixes(encoding), encoding);
    const char operands = operands_of(encoding);
    if (operands == 'm' || (operands >= 'A' && operands <= 'Z')) read_modrm(encoding);
    encoding.immediate = number(immediate_size(operands, encoding));
    return operands != 'x';
  }
  size_t size() const { return at_; }

 private:
  std::uint8_t next() { return bytes_[at_++]; }

  std::int64_t number(size_t size) {
    const std::uint64_t word = ByteView({bytes_ + std::exchange(at_, at_ + size), 8}, "code").u64(0);
    const size_t unused = (64 - 8 * size) % 64;
    return size == 0 ? 0 : static_cast<std::int64_t>(word << unused) >> unused;
  }

  std::uint8_t read_prefixes(X86Encoding& encoding) {
    while (at_ < longest_instruction) {
      const std::uint8_t byte = next();
      if ((byte & 0xF0) == 0x40) {
        encoding.rex = byte;
        continue;
      }
      if (one_byte_operands[byte] != 'x') return byte;
      if (byte == 0xF2 || byte == 0xF3)
        encoding.prefix = byte == 0xF2 ? Prefix::xF2 : Prefix::xF3;
      else if (byte == 0x66)
        is_16_bit_ = true;
      else if (byte == 0x67)
        has_short_address_ = true;
      else if (byte != 0xF0 && (byte & 0xE7) != 0x26 && (byte & 0xFE) != 0x64)
        return byte;
      if (is_16_bit_ && encoding.prefix == Prefix::none) encoding.prefix = Prefix::x66;
      encoding.rex = 0;
    }
    return next();
  }

  void read_opcode(std::uint8_t first, X86Encoding& encoding) {
    encoding.is_wide = (encoding.rex & 8) != 0;
    encoding.opcode = first;
    if (first == 0x0F) {
      encoding.opcode = next();
      encoding.map = encoding.opcode == 0x38 ? 2 : encoding.opcode == 0x3A ? 3 : 1;
      if (encoding.map > 1) encoding.opcode = next();
    } else if (first == 0xC4 || first == 0xC5 || first == 0x62 ||
               (first == 0x8F && (bytes_[at_] & 31) >= 8)) {
      encoding.scheme = first == 0x62 ? Scheme::evex : first == 0x8F ? Scheme::xop : Scheme::vex;
      encoding.map = first == 0xC5 ? 1 : next() & (first == 0x62 ? 7 : 31);
      const std::uint8_t options = next();
      encoding.prefix = static_cast<Prefix>(options & 3);
      encoding.is_256_bit = (options & 4) != 0;
      encoding.is_wide = first != 0xC5 && options >= 0x80;
      if (first == 0x62) next();
      encoding.opcode = next();
    }
  }

  static char operands_of(const X86Encoding& encoding) {
    const int map = encoding.map;
    if (encoding.scheme == Scheme::xop) return map == 8 ? 'B' : map == 9 ? 'm' : map == 10 ? 'D' : 'x';
    if (map == 0) return encoding.scheme == Scheme::legacy ? one_byte_operands[encoding.opcode] : 'x';
    if (map == 1) {
      const bool is_bit_field =
          encoding.scheme == Scheme::legacy && encoding.opcode == 0x78 && encoding.prefix != Prefix::none;
      return is_bit_field ? 'W' : two_byte_operands[encoding.opcode];
    }
    const bool is_half_float = encoding.scheme == Scheme::evex && (map == 5 || map == 6);
    return map == 3 ? 'B' : map == 2 || is_half_float ? 'm' : 'x';
  }

  void read_modrm(X86Encoding& encoding) {
    encoding.modrm = next();
    const int mode = encoding.modrm >> 6;
    if (mode == 3) return;
    const int base = (encoding.modrm & 7) == 4 ? next() & 7 : encoding.modrm & 7;
    encoding.is_relative = (encoding.modrm & 0xC7) == 5;
    encoding.displacement = static_cast<std::int32_t>(number(mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0));
  }

  size_t immediate_size(char operands, const X86Encoding& encoding) const {
    if (operands == 'm' || operands == '.') return 0;
    const size_t usual = is_16_bit_ && !encoding.is_wide ? 2 : 4;
    switch (operands | 0x20) {
      case 'b':
        return 1;
      case 'w':
        return 2;
      case 'e':
        return 3;
      case 'd':
        return 4;
      case 'z':
        return usual;
      case 'v':
        return encoding.is_wide ? 8 : usual;
      case 'o':
        return has_short_address_ ? 4 : 8;
      case 'g':
        return encoding.digit() < 2 ? 1 : 0;
      case 'h':
        return encoding.digit() < 2 ? usual : 0;
      default:
        return 0;
    }
  }

  const std::uint8_t* bytes_;
  size_t at_ = 0;
  bool is_16_bit_ = false;
  bool has_short_address_ = false;
};

Instruction::Condition x86_condition(int code) {
  using enum Instruction::Condition;
  constexpr std::array by_code{other,    other,        below, at_least, equal, not_equal, at_most, above,
                               negative, not_negative, other, other,    below, at_least,  at_most, above};
  return by_code[code & 15];
}

void describe_flow(const X86Encoding& encoding, std::uint64_t end, Instruction& instruction) {
  using enum Instruction::Flow;
  const int opcode = encoding.map << 8 | encoding.opcode;
  const bool is_conditional = (opcode & 0xFF0) == 0x70 || (opcode & 0xFF0) == 0x180;
  if (is_conditional || (opcode >= 0xE0 && opcode <= 0xE3) || opcode == 0xE8 || (opcode & 0xFFD) == 0xE9) {
    instruction.flow = opcode == 0xE8 ? call : (opcode & 0xFFD) == 0xE9 ? jump : branch;
    instruction.target = end + static_cast<std::uint64_t>(encoding.immediate);
    if (is_conditional) instruction.condition = x86_condition(opcode);
  } else if (opcode == 0xFF && encoding.digit() >= 2 && encoding.digit() <= 5) {
    instruction.flow = encoding.digit() < 4 ? call : jump;
    instruction.value = encoding.displacement;
  } else if (opcode == 0xC2 || opcode == 0xC3) {
    instruction.flow = back;
  } else if (opcode == 0xCC || opcode == 0xF4 || opcode == 0x10B) {
    instruction.flow = trap;
  }
}

void describe_action(const X86Encoding& encoding, Instruction& instruction) {
  using enum Instruction::Action;
  const auto first = static_cast<std::uint8_t>(encoding.digit() | (encoding.rex & 4) << 1);
  const auto second = static_cast<std::uint8_t>((encoding.modrm & 7) | (encoding.rex & 1) << 3);
  const bool is_memory = encoding.has_memory_operand();
  const auto set = [&](Instruction::Action action, std::uint8_t reg, std::int64_t value) {
    instruction.action = action;
    instruction.reg = reg;
    instruction.value = value;
  };
  // The eight arithmetic operations have the same order in each of their encodings.
  const auto set_arithmetic = [&](int operation, std::uint8_t reg, std::int64_t value) {
    set(operation == 1   ? set_bits
        : operation == 4 ? keep_bits
        : operation == 7 ? compare
                         : other,
        reg, value);
  };
  const std::uint8_t operand = is_memory ? Instruction::no_register : second;
  switch (encoding.map << 8 | encoding.opcode) {
    case 0x0D:
    case 0x25:
    case 0x3D:
      return set_arithmetic(encoding.opcode >> 3, 0, encoding.immediate);
    case 0x80: {
      const bool is_second_byte = !is_memory && encoding.rex == 0 && second >= 4;  // AH and the like
      const std::int64_t byte = encoding.immediate & 0xFF;
      const std::int64_t value = !is_second_byte ? byte : byte << 8 | (encoding.digit() == 4 ? 0xFF : 0);
      return set_arithmetic(encoding.digit(), operand, value);
    }
    case 0x81:
    case 0x83:
      return set_arithmetic(encoding.digit(), operand, encoding.immediate);
    case 0x85:
      return set(first == operand ? compare : other, first, 0);
    case 0x8B:
    case 0x8D:
      instruction.base = encoding.is_relative ? Instruction::no_register : second;
      return set(!is_memory                ? other
                 : encoding.opcode == 0x8B ? load
                                           : take_address,
                 first, encoding.displacement);
    case 0xB8:
    case 0xB9:
    case 0xBA:
    case 0xBB:
    case 0xBC:
    case 0xBD:
    case 0xBE:
    case 0xBF:
      return set(move, (encoding.opcode & 7) | (encoding.rex & 1) << 3, encoding.immediate);
    case 0xC7:
      return set(move, operand, encoding.immediate);
    case 0xFF:
      (is_memory ? instruction.base : instruction.reg) = second;
      return;
    case 0x1A2:
      return set(test_cpu, operand, 0);
    case 0x1AE:
      if (is_memory && (encoding.digit() & 6) == 2)
        set(encoding.digit() == 2 ? write_float_mode : read_float_mode, operand, 0);
      return;
    default:
      return;
  }
}

// The decoder's own lengths, for an opcode of one byte with at most a REX prefix.
struct PlainLengths {
  PlainLengths() {
    const auto decode = [](int opcode, int modrm) {
      const std::array<std::uint8_t, longest_instruction> code{static_cast<std::uint8_t>(opcode),
                                                               static_cast<std::uint8_t>(modrm)};
      return decode_x86_64(code, 0);
    };
    for (int byte = 0; byte < 256; ++byte) {
      const char operands = one_byte_operands[byte];
      const Instruction with_registers = decode(byte, 0xC0);
      // What 8F and FF do depends on ModRM.
      if (mentions("m.bzBZv", {&operands, 1}) && byte != 0x8F && byte != 0xFF &&
          with_registers.flow == Instruction::Flow::next)
        of_opcode[byte] = with_registers.size;
      has_modrm[byte] = operands == 'm' || operands == 'B' || operands == 'Z';
      after_modrm[byte] = decode(0x8B, byte).size - 2;
    }
  }

  std::array<std::uint8_t, 256> of_opcode{};  // 0 if it is not plain
  std::array<bool, 256> has_modrm{};
  std::array<std::uint8_t, 256> after_modrm{};
};

}  // namespace

PlainRun measure_plain_x86_64(Bytes code, size_t end) {
  static const PlainLengths lengths;
  end = std::min(end, code.size() - std::min(code.size(), longest_instruction));
  PlainRun run;
  for (; run.size < end; ++run.instructions) {
    const std::uint8_t first = code[run.size];
    const size_t prefixes = (first & 0xF0) == 0x40 ? 1 : 0;
    const std::uint8_t* const opcode = &code[run.size + prefixes];
    if (lengths.of_opcode[*opcode] == 0) break;
    const size_t lacks_base = ((opcode[1] & 0xC7) << 8 | (opcode[2] & 7)) == 0x0405 ? 1 : 0;
    const size_t moves_64_bits = ((first & 0xF8) << 8 | (*opcode & 0xF8)) == 0x48B8 ? 1 : 0;
    run.size += prefixes + lengths.of_opcode[*opcode] + 4 * moves_64_bits +
                lengths.has_modrm[*opcode] * (lengths.after_modrm[opcode[1]] + 4 * lacks_base);
  }
  return run;
}

Instruction decode_x86_64(Bytes code, std::uint64_t address) {
  std::array<std::uint8_t, X86Reader::room> padded;
  if (code.size() < padded.size()) std::fill(std::ranges::copy(code, padded.begin()).out, padded.end(), 0);
  X86Reader reader(code.size() < padded.size() ? padded.data() : code.data());
  X86Encoding encoding;
  if (!reader.read(encoding) || reader.size() > std::min(code.size(), longest_instruction)) return {};
  Instruction instruction{.size = static_cast<std::uint8_t>(reader.size()),
                          .flow = Instruction::Flow::next,
                          .is_wide = encoding.is_wide};
  const std::uint64_t next = address + instruction.size;
  if (encoding.is_relative) instruction.address = next + static_cast<std::uint64_t>(encoding.displacement);
  if (encoding.scheme == Scheme::legacy) describe_flow(encoding, next, instruction);
  if (encoding.scheme == Scheme::legacy || encoding.opcode == 0xAE) describe_action(encoding, instruction);
  if (encoding.map != 0) classify(encoding, instruction);
  return instruction;
}

}  // namespace wheelaudit::formats
