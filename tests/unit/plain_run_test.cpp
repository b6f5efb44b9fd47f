// The quick measure of plain x86 instructions, against the decoder.
#include <catch2/catch_test_macros.hpp>

#include "wheelaudit/formats/cpu/instruction.hpp"

namespace wheelaudit {
namespace {

TEST_CASE("a plain instruction has the decoder's length, goes on and needs nothing") {
  size_t plain = 0;
  std::vector<int> wrong;
  for (int opcode_and_modrm = 0; opcode_and_modrm < 0x10000; ++opcode_and_modrm) {
    for (const std::uint8_t rex : {0x41, 0x48}) {
      // With 5 in its low bits, SIB may stand for a displacement.
      const std::uint8_t sib = rex == 0x48 ? 0x25 : 0x24;
      const std::array<std::uint8_t, 64> bytes{rex, static_cast<std::uint8_t>(opcode_and_modrm >> 8),
                                               static_cast<std::uint8_t>(opcode_and_modrm), sib};
      for (const Bytes code : {Bytes(bytes), Bytes(bytes).subspan(1)}) {
        const formats::PlainRun run = formats::measure_plain_x86_64(code, 1);
        if (run.instructions == 0) continue;
        ++plain;
        const formats::Instruction whole = formats::decode_x86_64(code, 0);
        if (whole.size != run.size || whole.flow != formats::Instruction::Flow::next || !whole.needs.empty())
          wrong.push_back(opcode_and_modrm);
      }
    }
  }
  CHECK(wrong.empty());
  CHECK(plain > 0x20000);  // half of what was tried
}

TEST_CASE("a plain run stops short of the end of the code") {
  const std::vector<std::uint8_t> nops(20, 0x90);
  CHECK(formats::measure_plain_x86_64(nops, 3).instructions == 3);
  CHECK(formats::measure_plain_x86_64(nops, 99).size == nops.size() - formats::longest_instruction);
  CHECK(formats::measure_plain_x86_64({}, 99).size == 0);
}

}  // namespace
}  // namespace wheelaudit
