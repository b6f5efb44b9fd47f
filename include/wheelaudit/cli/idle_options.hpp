// An option that has no effect is told, since whoever gave it believes that something was checked.
#pragma once

#include "wheelaudit/cli/check_arguments.hpp"
#include "wheelaudit/index/named_inputs.hpp"

namespace wheelaudit {

// Of `check` and `show`. Only the command line counts, since one configuration serves many kinds of input.
void tell_idle_options(const CLI::App& command, const CheckArguments& arguments, const NamedInputs& named);

}  // namespace wheelaudit
