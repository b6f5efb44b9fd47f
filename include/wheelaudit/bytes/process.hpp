#pragma once

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

struct ProcessInput {
  std::string_view standard_input;  // the program must read it all before it writes much
  Strings variables;                // as NAME=VALUE, which win over this process's
};

struct ProcessOutput {
  bool succeeded = false;
  std::string text;  // stdout and stderr together
};

// Runs a helper program, such as patchelf, without a shell. Never use it on what is being audited.
ProcessOutput run_program(const Strings& arguments, const ProcessInput& input = {});

// This program's own file, also where a loader was run as a program to start it.
std::string own_program();

// Where to look for a helper: beside this program, where an extra of its wheel puts it, and then on PATH.
Strings places_of_helper(const std::string& name);

}  // namespace wheelaudit
