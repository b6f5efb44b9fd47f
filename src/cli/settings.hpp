// One table of options serves both the command line and the configuration file.
#pragma once

#include <variant>

#include "cli/commands.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit::cli {

struct Setting {
  enum class Paths : std::uint8_t { none, file, folder_list, file_if_present, script };

  std::string_view key;  // the long option
  std::string_view short_name;
  std::string_view value_name;
  std::string_view help;
  std::variant<bool*, int*, std::string*, Strings*> value;
  Paths paths = Paths::none;
  void (*validate)(const std::string&) = nullptr;  // throws Failure
};

void add_settings(CLI::App& command, const std::vector<Setting>& settings);

struct OutputArguments {
  std::vector<Setting> settings();
  report::ReportOptions report_options(const Output& destination) const;

  std::string format = "text";
  std::string output;
  std::string color = "auto";
  bool quiet = false;
  int verbose = 0;
};

struct AuditArguments {
  std::vector<Setting> settings();

  RunSettings run;
  Strings library_path;
  Strings with;
  std::string max_size;
  std::string jobs;
  std::string files_from;
};

// Throws Failure. Takes `100`, `250MB` or `1.5GiB`; a bare number is in MiB, as PyPI's limits are.
std::uint64_t parse_size(const std::string& text, std::string_view option);
// The default is every CPU that the process may use.
unsigned parse_jobs(const std::string& text);
// Splits on `:`, and makes each folder absolute. None if the option was not given.
std::optional<Strings> parse_folders(const Strings& lists);

}  // namespace wheelaudit::cli
