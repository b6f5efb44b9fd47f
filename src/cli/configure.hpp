#pragma once

#include "cli/configuration.hpp"
#include "cli/settings.hpp"

namespace wheelaudit::cli {

// What a configuration has set for one command.
struct Applied {
  bool was_found = false;
  Strings keys;
  Strings withheld_inputs;  // why, for each
};

// Lists add up, and any other option on the command line wins. What a found configuration may not set is told
// on stderr, unless it is an input. Throws Failure, naming the file and line.
Applied apply_configuration(const Configuration& configuration, const std::vector<Setting>& settings,
                            const CLI::App& command);

}  // namespace wheelaudit::cli
