// What a binary as a whole was compiled for, from a sample of its functions.
//
// That some of them use AVX proves nothing, since good binaries choose kernels at run time. But a compiler
// that is told to use AVX emits no SSE at all, and one that may use ARM's atomics puts them wherever a
// reference is counted. So an extension counts if its use is spread over the file, or if nothing in the file
// tests the CPU.
#pragma once

#include "wheelaudit/formats/cpu/mapped_code.hpp"

namespace wheelaudit::formats {

struct CodeRange {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

class FunctionSample {
 public:
  // The functions are in the order of their addresses.
  FunctionSample(MappedCode& code, std::span<const CodeRange> functions);

  Extensions seen() const;
  // Those that the file was compiled for, though it may also have kernels for others.
  Extensions widespread() const;
  // Whether nearly all the functions that have a choice take the new form.
  bool is_modern() const { return modern_ > 0 && modern_ >= 4 * old_; }
  // One use in each of a few functions.
  const std::vector<CodePlace>& places_of(Extension extension) const { return uses_.at(extension).places; }

 private:
  struct Use {
    size_t functions = 0;
    std::uint32_t parts = 0;  // a bit for each sixteenth of the functions
    std::vector<CodePlace> places;
  };

  bool is_enough() const;
  // Over more than so many thirds of the parts of the file.
  bool is_spread(Extensions any_of, int thirds) const;
  bool is_compiled_for_new_form() const;
  void read(MappedCode& code, CodeRange function, size_t part);

  InstructionSet set_;
  std::map<Extension, Use> uses_;
  size_t instructions_ = 0;
  size_t old_ = 0;
  size_t modern_ = 0;
  std::uint32_t parts_with_choice_ = 0;
};

// Whether the code asks the CPU what it has. `functions` are all those of the range.
bool has_cpu_test(MappedCode& code, CodeRange range, std::span<const CodeRange> functions);

}  // namespace wheelaudit::formats
