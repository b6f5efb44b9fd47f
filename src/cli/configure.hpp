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

// Why a found configuration may not give that value, or nothing. A path is as seen from the working folder.
std::string why_withheld(const Configuration& configuration, const std::string& key,
                         const std::string& value);

// "... only if --config names it", after what it may not do.
std::string needs_naming(const std::string& file, std::string_view deed);

}  // namespace wheelaudit::cli
