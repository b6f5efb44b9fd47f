// An aarch64 instruction is one little-endian word, and fixed bits tell its class (the Arm Architecture
// Reference Manual for A-profile, chapter C4, "A64 Instruction Set Encoding").
#include "wheelaudit/formats/cpu/instruction.hpp"
#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::formats {

namespace {

struct Word {
  bool is(std::uint32_t mask, std::uint32_t fixed) const { return (bits & mask) == fixed; }
  std::uint32_t field(int lowest, int width) const { return bits >> lowest & ((1U << width) - 1); }
  std::int64_t signed_field(int lowest, int width) const {
    return static_cast<std::int32_t>(bits << (32 - lowest - width)) >> (32 - width);
  }

  std::uint32_t bits;
};

struct NewerClass {
  std::uint32_t mask, fixed;
  std::optional<Extension> extension;
};

// The first that fits counts. Hints, such as PACIASP and BTI, do nothing on older CPUs.
constexpr auto newer_classes = std::to_array<NewerClass>({
    {0x3FFFFC00, 0x38BFC000, Extension::rcpc},         // LDAPR
    {0x3F200C00, 0x38200000, Extension::lse},          // LDADD, SWP and the like
    {0x3FA07C00, 0x08A07C00, Extension::lse},          // CAS
    {0xBFA07C00, 0x08207C00, Extension::lse},          // CASP
    {0x3F200C00, 0x19000000, Extension::rcpc2},        // LDAPUR, STLUR
    {0x1E000000, 0x04000000, Extension::sve},          // all of SVE and SVE2
    {0x7FE0E000, 0x1AC04000, Extension::crc32},        // CRC32B and the like
    {0xFFFF8000, 0xDAC10000, Extension::pauth},        // PACIA and the like
    {0xFE9FF800, 0xD61F0800, Extension::pauth},        // BRAA, RETAA and the like
    {0xFF200400, 0xF8200400, Extension::pauth},        // LDRAA, LDRAB
    {0xFFE0FC00, 0x9AC03000, Extension::pauth},        // PACGA
    {0x9FE0FC00, 0x0E809400, Extension::dot_product},  // SDOT, UDOT
    {0x9FC0F400, 0x0F80E000, Extension::dot_product},  // by element
    {0xAF20F400, 0x2E008400, Extension::rdm},          // SQRDMLAH, SQRDMLSH
    {0xAF00D400, 0x2F00D000, Extension::rdm},          // by element
    {0xDFE0F400, 0x4E80A400, Extension::i8mm},         // SMMLA and the like
    {0xBFE0FC00, 0x0E809C00, Extension::i8mm},         // USDOT
    {0xBF40F400, 0x0F00F000, Extension::i8mm},         // by element
    {0xBF40F400, 0x0F40F000, Extension::bf16},         // BFDOT and BFMLAL by element
    {0xFFE0FC00, 0x6E40EC00, Extension::bf16},         // BFMMLA
    {0xBF60FC00, 0x2E40FC00, Extension::bf16},         // BFDOT, BFMLAL
    {0xFFFFFC00, 0x1E634000, Extension::bf16},         // BFCVT
    {0xBFFFFC00, 0x0EA16800, Extension::bf16},         // BFCVTN
    {0xBF20E400, 0x2E00C400, Extension::fcma},         // FCMLA
    {0xBF20EC00, 0x2E00E400, Extension::fcma},         // FCADD
    {0x9FC03400, 0x0F001000, Extension::fp16},         // FMLA and FMUL by element
    {0xDFC03400, 0x5F001000, Extension::fp16},         // the same, of one lane
    {0xBF009400, 0x2F001000, Extension::fcma},         // FCMLA by element
    {0xFF3E7C00, 0x1E224000, std::nullopt},            // FCVT has always taken half floats
    {0x5EC00000, 0x1EC00000, Extension::fp16},         // scalars
    {0x9F60C400, 0x0E400400, Extension::fp16},         // three vectors
    {0x9F7E0C00, 0x0E780800, Extension::fp16},         // two vectors
    {0xDF60C400, 0x5E400400, Extension::fp16},         // three lanes
    {0xDF7E0C00, 0x5E780800, Extension::fp16},         // two lanes
});

Instruction::Condition arm_condition(std::uint32_t code) {
  using enum Instruction::Condition;
  constexpr std::array by_code{equal, not_equal, at_least, below, negative, not_negative, other, other,
                               above, at_most,   at_least, below, above,    at_most,      other, other};
  return by_code[code];
}

// False if control only goes on to the next one.
bool describe_flow(Word word, std::uint64_t address, Instruction& instruction) {
  using enum Instruction::Flow;
  using enum Instruction::Condition;
  const auto go = [&](Instruction::Flow flow, std::int64_t words, Instruction::Condition condition = other) {
    instruction.flow = flow;
    instruction.target = address + static_cast<std::uint64_t>(4 * words);
    instruction.condition = condition;
  };
  const bool is_negated = word.field(24, 1) != 0;
  if (word.is(0x7C000000, 0x14000000)) {
    go(word.field(31, 1) != 0 ? call : jump, word.signed_field(0, 26));
  } else if (word.is(0xFF000000, 0x54000000)) {
    go(branch, word.signed_field(5, 19), arm_condition(word.field(0, 4)));
  } else if (word.is(0x7E000000, 0x34000000)) {  // CBZ and CBNZ
    go(branch, word.signed_field(5, 19), is_negated ? not_equal : equal);
    instruction.action = Instruction::Action::compare;
  } else if (word.is(0x7E000000, 0x36000000)) {  // TBZ and TBNZ
    const bool tests_sign = word.field(19, 5) == 31;
    go(branch, word.signed_field(5, 14), !tests_sign ? other : is_negated ? negative : not_negative);
    if (tests_sign) instruction.action = Instruction::Action::compare;
  } else if (word.is(0xFE000000, 0xD6000000)) {
    instruction.flow = word.field(22, 1) != 0 ? back : word.field(21, 1) != 0 ? call : jump;
    instruction.reg = static_cast<std::uint8_t>(word.field(5, 5));
  } else if (word.is(0xFFE00000, 0xD4200000)) {
    instruction.flow = trap;
  }
  return instruction.flow != next;
}

// A logical immediate is a rotated run of ones. Patterns that repeat within the register give 0.
std::int64_t bit_mask(Word word) {
  const std::uint32_t ones = word.field(10, 6) + 1;
  const auto rotation = static_cast<int>(word.field(16, 6));
  if (ones == 64) return 0;
  const std::uint64_t run = (std::uint64_t{1} << ones) - 1;
  if (word.field(22, 1) != 0) return static_cast<std::int64_t>(std::rotr(run, rotation));
  return ones < 32 ? std::rotr(static_cast<std::uint32_t>(run), rotation) : 0;
}

void describe_action(Word word, std::uint64_t address, Instruction& instruction) {
  using enum Instruction::Action;
  const auto set = [&](Instruction::Action action, std::int64_t value = 0) {
    instruction.action = action;
    instruction.value = value;
  };
  const std::int64_t twelve_bits = word.field(10, 12);
  if (word.is(0x1F000000, 0x10000000)) {  // ADR and ADRP
    const auto distance = static_cast<std::uint64_t>(word.signed_field(5, 19) * 4 + word.field(29, 2));
    set(instruction.is_wide ? take_page : take_address);
    instruction.address = instruction.is_wide ? (address & ~0xFFFULL) + (distance << 12) : address + distance;
    return;
  }
  instruction.base = static_cast<std::uint8_t>(word.field(5, 5));
  if (word.is(0xFFC00000, 0x91000000)) set(take_address, twelve_bits);
  if (word.is(0xBFC00000, 0xB9400000)) set(load, twelve_bits << word.field(30, 2));
  if (word.is(0x7F800000, 0x52800000))
    set(move, static_cast<std::int64_t>(std::uint64_t{word.field(5, 16)} << 16 * word.field(21, 2)));
  if (word.is(0x7F800000, 0x32000000)) set(instruction.base == 31 ? move : set_bits, bit_mask(word));
  if (word.is(0x7F800000, 0x12000000)) set(keep_bits, bit_mask(word));
  if (word.is(0xFFFFF000, 0xD5380000)) set(test_cpu);  // MRS from an ID register
  if (word.is(0xFFDFFFE0, 0xD51B4400)) set(word.field(21, 1) != 0 ? read_float_mode : write_float_mode);
  if (word.is(0x7F80001F, 0x7100001F)) {
    set(compare, twelve_bits << 12 * word.field(22, 1));
    instruction.reg = instruction.base;
  }
}

}  // namespace

Instruction decode_aarch64(Bytes code, std::uint64_t address) {
  if (code.size() < 4) return {};
  const Word word{ByteView(code, "code").u32(0)};
  // These classes are unallocated, or belong to SME.
  if (word.is(0x18000000, 0) && !word.is(0x1E000000, 0x04000000)) return {};
  Instruction instruction{.size = 4,
                          .flow = Instruction::Flow::next,
                          .is_wide = word.field(31, 1) != 0,
                          .reg = static_cast<std::uint8_t>(word.field(0, 5))};
  if (!describe_flow(word, address, instruction)) describe_action(word, address, instruction);
  const auto* newer = std::ranges::find_if(
      newer_classes, [&](const NewerClass& each) { return word.is(each.mask, each.fixed); });
  if (newer != newer_classes.end() && newer->extension) instruction.needs = *newer->extension;
  if (instruction.needs == Extension::lse)
    instruction.form = Instruction::Form::modern;
  else if (word.is(0x3F800000, 0x08000000))  // LDXR, STXR and the like
    instruction.form = Instruction::Form::old;
  return instruction;
}

Instruction Decoder::with_address(Instruction instruction) {
  using enum Instruction::Action;
  if (instruction.action == take_page) {
    pages_[instruction.reg] = std::exchange(instruction.address, 0);
  } else if (instruction.action == load || instruction.action == take_address) {
    if (pages_[instruction.base])
      instruction.address = *pages_[instruction.base] + static_cast<std::uint64_t>(instruction.value);
    pages_[instruction.reg].reset();
    if (instruction.action == load) {
      last_loaded_ = instruction.reg;
      last_loaded_from_ = instruction.address;
    }
  } else if (instruction.flow == Instruction::Flow::jump || instruction.flow == Instruction::Flow::call) {
    if (instruction.target == 0 && instruction.reg == last_loaded_) instruction.address = last_loaded_from_;
    last_loaded_ = Instruction::no_register;
  }
  return instruction;
}

std::optional<InstructionSet> instruction_set_of(std::string_view architecture) {
  architecture = usual_spelling_of(architecture);
  if (architecture == "x86_64") return InstructionSet::x86_64;
  return architecture == "aarch64" ? std::optional(InstructionSet::aarch64) : std::nullopt;
}

}  // namespace wheelaudit::formats
