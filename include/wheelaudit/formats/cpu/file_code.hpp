// The code in a file of any format. A format says where its segments lie, and what its tables tell of the
// code.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/cpu/references.hpp"
#include "wheelaudit/formats/cpu/sample.hpp"

namespace wheelaudit::formats {

// Bytes of the file that the loader maps.
struct CodeSegment {
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool is_code = false;
  bool has_constants = false;
};

// Pieces of a file by their offsets. No two start at one place.
using Excerpts = std::map<std::uint64_t, std::vector<std::uint8_t>>;

class FileCode : public MappedCode {
 public:
  // Where segments overlap, the last one counts.
  FileCode(InstructionSet instruction_set, Source& file, std::vector<CodeSegment> segments)
      : MappedCode(instruction_set), source(file), segments_(std::move(segments)) {}

  Bytes at(std::uint64_t address) final { return mapped_at(address, true); }
  std::uint64_t address_of(std::uint64_t offset) const;
  const std::vector<CodeSegment>& segments() const { return segments_; }

  // Past the head of a member each read inflates it again, so only this many more are made.
  void allow_far_reads(std::uint64_t count) { far_reads_left_ = count; }
  void hold(Excerpts excerpts) { held_ = std::move(excerpts); }

  // Names are spelt as in C.
  virtual bool imports(std::string_view name) const = 0;
  // Whether it may learn what the CPU has from the system, and not from the CPU's own instructions.
  virtual bool may_ask_system_for_cpu() = 0;
  // Leaves out the starts that are mere labels of assembly code, if the format's table of functions has
  // those.
  virtual void drop_labels(std::vector<CodeRange>& /*functions*/) {}
  // Gives each place the name of its function, if a symbol has it. Tables past the head of a member are read
  // only if `reads_far`.
  virtual void name_functions(const std::vector<CodePlace*>& places, bool reads_far) = 0;

  Source& source;
  std::vector<std::uint64_t> start_functions;  // initialisers, PyInit_* and a program's own start
  std::uint64_t hands_on_main = 0;  // the one of those that gives `main` to the first function that it calls
  bool has_pages_of_any_size = false;  // on its system, the kernel chooses

 protected:
  Bytes mapped_at(std::uint64_t address, bool must_be_code);

 private:
  std::vector<CodeSegment> segments_;
  Excerpts held_;
  std::uint64_t far_reads_left_ = 0;
};

// The first few that may be run.
std::vector<CodeSegment> executable_among(std::span<const CodeSegment> segments);

// Reads a segment from start to end, a piece at a time. It stops at `most` references to each target.
std::vector<Reference> sweep_for_references(InstructionSet set, Source& file, const CodeSegment& segment,
                                            std::span<const std::uint64_t> targets, size_t most);

}  // namespace wheelaudit::formats
