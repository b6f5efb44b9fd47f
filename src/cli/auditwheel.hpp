// What `show` takes from `auditwheel show`.
#pragma once

#include "cli/settings.hpp"
#include "wheelaudit/repair/plan.hpp"
#include "wheelaudit/scan/content.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::cli {

// Adds where auditwheel would look for libraries, given its --ldpaths.
repair::BundleOptions search_options(const Strings& ldpaths, repair::BundleOptions options = {});

struct AuditwheelArguments {
  std::vector<Setting> settings();

  // `show --json`. Returns the exit status.
  int print_json(const std::vector<scan::Input>& inputs, const std::string& output,
                 scan::ScanContext& context) const;
  // By path, for each wheel that is tagged only `linux_*`.
  std::map<std::string, RepairForecast> forecast(const std::vector<scan::Input>& inputs,
                                                 const AuditArguments& audit,
                                                 scan::ScanContext& context) const;

  bool json = false;
  bool ignore_isa_level = false;
  bool allow_pure = false;
  Strings ldpaths;
};

}  // namespace wheelaudit::cli
