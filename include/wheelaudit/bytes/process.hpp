#pragma once

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

struct ProcessOutput {
  bool succeeded = false;
  std::string text;  // stdout and stderr together
};

// Runs a helper program, such as patchelf, without a shell. Never use it on what is being audited.
ProcessOutput run_program(const Strings& arguments);

}  // namespace wheelaudit
