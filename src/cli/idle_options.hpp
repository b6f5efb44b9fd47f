// An option that has no effect is told, since whoever gave it believes that something was checked.
#pragma once

#include "cli/check_arguments.hpp"
#include "wheelaudit/install/index/named_inputs.hpp"

namespace wheelaudit::cli {

// Of `check` and `show`. Only the command line counts, since one configuration serves many kinds of input.
void tell_idle_options(const CLI::App& command, const CheckArguments& arguments,
                       const install::NamedInputs& named);

}  // namespace wheelaudit::cli
