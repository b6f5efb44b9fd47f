// Where pip would look, and how it would connect. Its files are read in the order global, user, site and
// PIP_CONFIG_FILE, each over the one before. Then [install] wins over [global], and a PIP_ variable over both
// (pip's configuration.py and cli/parser.py).
#pragma once

#include "wheelaudit/net/settings.hpp"

namespace wheelaudit {

struct IndexSettings {
  // Takes one of pip's options, by its long name. False if it is none that chooses files.
  bool set(std::string_view option, const std::string& value);
  bool takes_wheels_of(const std::string& project) const;
  bool takes_sdists_of(const std::string& project) const;

  std::string index_url;
  Strings extra_index_urls;
  Strings find_links;
  bool no_index = false;
  bool takes_prereleases = false;
  Strings no_binary;  // projects, or :all:
  Strings only_binary;
};

struct PipSettings {
  // Takes any of pip's options, and passes over those that do not matter here. Throws Failure.
  void set(std::string_view option, const std::string& value);

  IndexSettings index;
  NetworkSettings network;
};

// Throws Failure.
PipSettings read_pip_settings();

// Runs the pip on PATH. Empty if there is none, or it does not tell.
std::string default_index_of_pip();

}  // namespace wheelaudit
