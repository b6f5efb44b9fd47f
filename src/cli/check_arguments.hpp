// What the commands that audit share: their options, and the way from those to the driver's.
#pragma once

#include "cli/configure.hpp"
#include "cli/settings.hpp"
#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/install/index/lock_file.hpp"
#include "wheelaudit/install/index/named_inputs.hpp"

namespace wheelaudit::cli {

struct IndexArguments {
  std::vector<Setting> settings();
  install::PipOptions pip_options() const;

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
  // Those with these keys, and then those that choose the configuration.
  std::vector<Setting> some_settings(std::string_view keys);
  std::vector<Setting> configuration_settings();
  // Applies the configuration to the options that the command has. These throw Failure.
  void configure(const CLI::App& command);
  driver::AuditOptions audit_options() const;
  install::Fetcher make_fetcher() const;
  bool is_from_found_configuration(std::string_view key) const {
    return applied.was_found && contains(applied.keys, key);
  }
  // For output that does not name the configuration: says on stderr that it may have changed the verdict. If
  // the run's summary is known, that tells whether its ignores, baseline and strictness did.
  void name_configuration(const Summary* summary = nullptr) const;

  AuditArguments audit;
  IndexArguments index;
  OutputArguments output;
  Strings requirements;
  install::LockChoices lock;
  std::string cache;
  std::string cache_size;
  std::string config;
  bool no_config = false;
  bool timings = false;
  Applied applied;
};

// Of the commands that search an index and print constraints.
struct SearchArguments : CheckArguments {
  // Those of `check` that have a meaning there, but for the keys that are named.
  std::vector<Setting> search_settings(std::string_view left_out);

  bool takes_prereleases = false;
};

// Of `check` and `show`. Only the command line counts, since one configuration serves many kinds of input.
void tell_idle_options(const CLI::App& command, const CheckArguments& arguments,
                       const install::NamedInputs& named);

}  // namespace wheelaudit::cli
