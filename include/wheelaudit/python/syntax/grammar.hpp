// Which of CPython 3.8 to 3.15 cannot compile a source file. In doubt, a Python is taken to compile it.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::python {

struct SyntaxFault {
  int line = 0;
  std::string reason;
  std::uint32_t minors = 0;  // bit N is set if Python 3.N refuses the file for this reason
};

// `source` is the file's bytes. Each Python has at most one fault, and they come in the order of their lines.
std::vector<SyntaxFault> find_syntax_faults(std::string_view source);

}  // namespace wheelaudit::python
