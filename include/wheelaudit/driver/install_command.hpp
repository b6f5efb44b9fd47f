// The command that installs something into an audited environment, whichever one is active in the shell.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::driver {

// `path` is the environment as the user named it. What the system installed is laid over with pip.
std::string install_command(Package::Installer installer, const Tree& environment, const std::string& path,
                            const Strings& requirements);

}  // namespace wheelaudit::driver
