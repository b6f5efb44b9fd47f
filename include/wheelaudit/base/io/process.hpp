#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

struct ProcessInput {
  std::string_view standard_input;  // the program must read it all before it writes much
  Strings variables;                // as NAME=VALUE, which win over this process's
};

struct ProcessOutput {
  bool succeeded = false;
  std::string text;  // stdout and stderr together
};

// Runs a helper program, such as patchelf, without a shell and within the bounds of programs.hpp.
ProcessOutput run_program(const Strings& arguments, const ProcessInput& input = {});

}  // namespace wheelaudit::inline base
