// Finds the instructions that call or name certain addresses, without decoding all the others.
#pragma once

#include "wheelaudit/formats/cpu/instruction.hpp"

namespace wheelaudit::formats {

struct Reference {
  std::uint64_t from;  // on x86, a byte inside the instruction
  std::uint64_t to;
};

// A reference is missed unless this much of `code` follows its start.
constexpr size_t longest_reference = 64;

// `code` lies at `address`. `targets` is sorted.
std::vector<Reference> find_references(InstructionSet set, Bytes code, std::uint64_t address,
                                       std::span<const std::uint64_t> targets);

}  // namespace wheelaudit::formats
