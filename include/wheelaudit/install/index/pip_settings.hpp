// Where pip would look, and how it would connect. Its files are read in the order global, user, site and
// PIP_CONFIG_FILE, each over the one before. Then [install] wins over [global], and a PIP_ variable over both
// (pip's configuration.py and cli/parser.py).
#pragma once

#include "wheelaudit/install/index/index_settings.hpp"
#include "wheelaudit/net/settings.hpp"

namespace wheelaudit::install {

struct PipSettings {
  // Takes any of pip's options, and passes over those that do not matter here. Throws Failure.
  void set(std::string_view option, const std::string& value);

  IndexSettings index;
  net::NetworkSettings network;
};

// As the XDG Base Directory Specification has them.
std::string user_configuration_folder();
Strings system_configuration_folders();

// Throws Failure.
PipSettings read_pip_settings();

// Runs the pip on PATH. Empty if there is none, or it does not tell.
std::string default_index_of_pip();

}  // namespace wheelaudit::install
