// A binary's code at its addresses, whatever the format of the file.
#pragma once

#include "wheelaudit/formats/cpu/instruction.hpp"
#include "wheelaudit/model/code_facts.hpp"

namespace wheelaudit::formats {

class MappedCode {
 public:
  // Where a pointer that the loader fills in leads: to code of the file's own, to an import, or neither.
  struct Callee {
    std::uint64_t address = 0;
    std::string_view import;
  };

  explicit MappedCode(InstructionSet instruction_set) : set(instruction_set) {}
  virtual ~MappedCode() = default;

  // Some of the code from there on, with at least one whole instruction. Empty if there is none, or it would
  // cost too much to read. The bytes stay valid.
  virtual Bytes at(std::uint64_t address) = 0;
  virtual Callee through(std::uint64_t pointer) = 0;

  CodePlace place_of(std::uint64_t address, std::uint64_t function) {
    const Bytes code = at(address);
    return {address, function, "", std::string(as_text(code.first(Decoder(set).decode(code, address).size)))};
  }

  const InstructionSet set;
  Extensions baseline;  // what every machine of its system has, so that no code is said to need it
};

// Decodes along a run of addresses, and asks for more code only when it has used up what it had.
class CodeCursor {
 public:
  explicit CodeCursor(MappedCode& code) : code_(code), decoder_(code.set) {}

  Instruction decode(std::uint64_t address) { return decoder_.decode(from(address), address); }
  PlainRun measure_plain(std::uint64_t address, size_t most) {
    return code_.set == InstructionSet::x86_64 ? measure_plain_x86_64(from(address), most) : PlainRun();
  }

 private:
  Bytes from(std::uint64_t address) {
    if (address < start_ || address - start_ + longest_instruction > held_.size()) {
      held_ = code_.at(address);
      start_ = address;
    }
    return held_.subspan(address - start_);
  }

  MappedCode& code_;
  Decoder decoder_;
  Bytes held_;
  std::uint64_t start_ = 0;
};

}  // namespace wheelaudit::formats
