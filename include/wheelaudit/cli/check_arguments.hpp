// What `check`, `show` and `newest` share: their options, and the way from those to an auditor's.
#pragma once

#include "wheelaudit/audit/auditor.hpp"
#include "wheelaudit/cli/settings.hpp"
#include "wheelaudit/index/lock_file.hpp"

namespace wheelaudit {

struct IndexArguments {
  std::vector<Setting> settings();
  PipOptions pip_options() const;

  std::string index_url;
  Strings extra_index_urls;
  Strings find_links;
  bool no_index = false;
  std::string certificates;
  std::string timeout;
  std::string retries;
};

struct CheckArguments {
  // Those that are keys of the configuration too.
  std::vector<Setting> settings();
  std::vector<Setting> configuration_settings();
  // Applies the configuration to the options that the command has. These throw Failure.
  void configure(const CLI::App& command);
  AuditOptions audit_options() const;

  AuditArguments audit;
  IndexArguments index;
  OutputArguments output;
  Strings requirements;
  LockChoices lock;
  std::string cache;
  std::string cache_size;
  std::string config;
  bool no_config = false;
};

}  // namespace wheelaudit
