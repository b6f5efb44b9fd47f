// Decodes instructions, so that a test can compare them with the GNU assembler's and objdump's answers.
// Standard input has one in hex on each line. Each gives its length and its extensions.
#include <iostream>

#include "wheelaudit/formats/cpu/instruction.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): a test that gets no answer fails
int main(int /*count*/, char** arguments) {
  using namespace wheelaudit;
  for (std::string hex; std::getline(std::cin, hex);) {
    std::vector<std::uint8_t> code;
    for (size_t at = 0; at < hex.size(); at += 2)
      code.push_back(static_cast<std::uint8_t>(parse_number(hex.substr(at, 2), 16).value()));
    const formats::Instruction instruction =
        formats::Decoder(formats::instruction_set_of(arguments[1]).value()).decode(code, 0);
    std::cout << int{instruction.size} << ' ' << join(instruction.needs.names(), " ") << '\n';
  }
}
