// The outline of an instruction: its length, where control goes next, the extension that it needs, and the
// few operands that the analyses follow.
//
// Capstone gives an instruction its text (spelling.hpp), but cannot be used on every binary. It takes 4 ms to
// load, a third of a small wheel's audit, and formats all that it decodes, at a microsecond each.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/model/cpu.hpp"

namespace wheelaudit::formats {

enum class InstructionSet : std::uint8_t { x86_64, aarch64 };

// Empty for an architecture whose code is not read.
std::optional<InstructionSet> instruction_set_of(std::string_view architecture);

constexpr size_t longest_instruction = 15;

struct Instruction {
  enum class Flow : std::uint8_t {
    unknown,  // it could not be decoded
    next,
    branch,  // to `target` under `condition`
    jump,    // to `target`, or else to where a register or `address` points
    call,    // likewise
    back,    // to the caller
    trap,
  };
  // Some work has an old form and a new one: SSE and AVX, or ARM's exclusive loops and its atomics. A
  // compiler that may use the new one never emits the old.
  enum class Form : std::uint8_t { neither, old, modern };
  // The comments say which operands count.
  enum class Action : std::uint8_t {
    other,
    test_cpu,
    read_float_mode,
    write_float_mode,
    compare,       // `reg` with `value`
    move,          // `value`, to `reg` if that is one
    set_bits,      // `value`
    keep_bits,     // `value`
    load,          // `reg`, from `address` or from `base` plus `value`
    take_address,  // into `reg`: `address`, or `base` plus `value`
    take_page,     // into `reg`: `address`
  };
  enum class Condition : std::uint8_t {
    other,
    equal,
    not_equal,
    negative,
    not_negative,
    above,
    at_most,
    below,
    at_least,
  };
  static constexpr std::uint8_t no_register = 32;

  bool falls_through() const { return flow == Flow::next || flow == Flow::branch || flow == Flow::call; }

  std::uint8_t size = 0;
  Flow flow = Flow::unknown;
  Form form = Form::neither;
  Action action = Action::other;
  Condition condition = Condition::other;
  bool is_wide = false;  // its operands have 64 bits
  std::uint8_t reg = no_register;
  std::uint8_t base = no_register;
  Extensions needs;
  std::int64_t value = 0;
  std::uint64_t target = 0;
  std::uint64_t address = 0;  // of the data that it names
};

Instruction decode_x86_64(Bytes code, std::uint64_t address);
Instruction decode_aarch64(Bytes code, std::uint64_t address);

// Most x86 instructions need no extension and only go on to the next. These can be measured without a
// branch, which is several times as fast as to decode them.
struct PlainRun {
  size_t size = 0;
  size_t instructions = 0;
};
// Such instructions from the start of `code`, of which the last starts before `end`. It may stop early.
PlainRun measure_plain_x86_64(Bytes code, size_t end);

// Decodes instructions that follow one another. On aarch64 an address is put together from two or three, so
// it remembers what the registers hold, and fills in `address`.
class Decoder {
 public:
  explicit Decoder(InstructionSet set) : set_(set) {}

  Instruction decode(Bytes code, std::uint64_t address) {
    return set_ == InstructionSet::x86_64 ? decode_x86_64(code, address)
                                          : with_address(decode_aarch64(code, address));
  }

 private:
  Instruction with_address(Instruction instruction);

  InstructionSet set_;
  std::array<std::optional<std::uint64_t>, Instruction::no_register + 1> pages_{};
  std::uint8_t last_loaded_ = Instruction::no_register;
  std::uint64_t last_loaded_from_ = 0;
};

}  // namespace wheelaudit::formats
