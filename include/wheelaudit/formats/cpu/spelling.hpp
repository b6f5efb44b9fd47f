// An instruction in words, from Capstone.
#pragma once

#include "wheelaudit/formats/cpu/instruction.hpp"
#include "wheelaudit/model/code_facts.hpp"

namespace wheelaudit::formats {

// "vpxor xmm0, xmm0, xmm0", or its bytes if Capstone does not know it. Throws Failure if Capstone is absent.
std::string spell_instruction(InstructionSet set, const CodePlace& place);

}  // namespace wheelaudit::formats
