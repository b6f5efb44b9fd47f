// Reads machine code for x86-64 or aarch64, in any format, at a small part of the cost of inflating it.
#pragma once

#include "wheelaudit/formats/cpu/marks.hpp"
#include "wheelaudit/formats/cpu/sampler.hpp"

namespace wheelaudit::formats {

class CodeScanner {
 public:
  explicit CodeScanner(const CodeLayout& layout);

  // The chunks come in order.
  void feed(Bytes chunk);
  CodeSampler& sampler() { return sampler_; }
  // Throws Malformed or LimitExceeded.
  CodeFacts finish(FileCode& code);

 private:
  MarkFinder marks_;
  CodeSampler sampler_;
};

// All that is known of the code for another CPU.
CodeFacts read_strings_only(Source& file, bool takes_capsules);

// A binary gets NumPy's table of functions through this.
constexpr std::string_view capsule_function = "PyCapsule_GetPointer";

}  // namespace wheelaudit::formats
