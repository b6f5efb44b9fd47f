// Code that compares a number with a limit which was fixed as it was compiled. A build with another limit has
// the same strings, so only the comparison tells them apart.
#include "formats/cpu/analyses.hpp"

namespace wheelaudit::formats {

namespace {

// The lowest number that lies on the upper side of a branch. 0 if it does not divide by size.
std::int64_t lowest_above(const Instruction& compare, const Instruction& branch) {
  using enum Instruction::Condition;
  if (branch.condition == above || branch.condition == at_most) return compare.value + 1;
  return branch.condition == below || branch.condition == at_least ? compare.value : 0;
}

}  // namespace

std::uint32_t read_numpy_check(InstructionSet set, Bytes code) {
  using enum Instruction::Flow;
  constexpr std::int64_t entry = std::int64_t{211} * 8;
  Decoder decoder(set);
  const auto take = [&] {
    const Instruction instruction = decoder.decode(code, 0);
    code = code.subspan(instruction.size);
    return instruction;
  };
  // Without optimisation, x86 code adds the distance first, and loads afterwards.
  const bool adds = as_text(code).starts_with("\x48\x05\x98\x06");
  Instruction instruction = take();
  if (!adds && (instruction.value != entry || instruction.address != 0)) return 0;
  if (adds) instruction = take();
  if (instruction.action == Instruction::Action::load) {
    const std::uint8_t function = instruction.reg;
    for (int left = 3; left > 0 && instruction.flow == next; --left) instruction = take();
    if (instruction.reg != function) return 0;
  }
  if (instruction.flow != call || instruction.target != 0) return 0;

  Instruction compare;
  for (int left = 12; left > 0 && (instruction = take()).flow == next; --left)
    if (instruction.action == Instruction::Action::compare) compare = instruction;
  const std::int64_t version = instruction.flow == branch ? lowest_above(compare, instruction) : 0;
  const bool is_likely = compare.size > 0 && !compare.is_wide && version >= 4 && version <= 0x40;
  return is_likely ? static_cast<std::uint32_t>(version) : 0;
}

std::uint64_t read_page_size_check(MappedCode& code, CodeRange range, std::uint64_t complaint) {
  using enum Instruction::Condition;
  // The way from the comparison to the complaint is short and straight.
  const auto complains_at = [&](std::uint64_t address) {
    CodeCursor cursor(code);
    for (int left = 8; left > 0; --left) {
      const Instruction instruction = cursor.decode(address);
      if (instruction.address == complaint) return true;
      if (instruction.flow != Instruction::Flow::next) break;
      address += instruction.size;
    }
    return false;
  };
  CodeCursor cursor(code);
  Instruction compare;
  for (std::uint64_t address = range.address; address - range.address < range.size;) {
    const Instruction instruction = cursor.decode(address);
    address += std::max<size_t>(instruction.size, 4);
    if (instruction.action == Instruction::Action::compare) compare = instruction;
    if (instruction.flow != Instruction::Flow::branch) continue;
    const auto largest = static_cast<std::uint64_t>(lowest_above(compare, instruction) - 1);
    const bool is_taken_above = instruction.condition == above || instruction.condition == at_least;
    if (largest >= 4 * limits::kib && std::has_single_bit(largest) &&
        complains_at(is_taken_above ? instruction.target : address))
      return largest;
  }
  return 0;
}

}  // namespace wheelaudit::formats
