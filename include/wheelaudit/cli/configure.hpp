#pragma once

#include "wheelaudit/cli/settings.hpp"
#include "wheelaudit/config/configuration.hpp"

namespace wheelaudit {

// Lists add up, and any other option on the command line wins. Throws Failure, naming the file and line.
void apply_configuration(const Configuration& configuration, const std::vector<Setting>& settings,
                         const CLI::App& command);

}  // namespace wheelaudit
