// What `show` takes from `auditwheel show`.
#pragma once

#include "wheelaudit/cli/settings.hpp"
#include "wheelaudit/repair/plan.hpp"
#include "wheelaudit/scan/content.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit {

// Adds where auditwheel would look for libraries, given its --ldpaths.
BundleOptions search_options(const Strings& ldpaths, BundleOptions options = {});

struct AuditwheelArguments {
  std::vector<Setting> settings();

  // `show --json`. Returns the exit status.
  int print_json(const std::vector<Input>& inputs, const std::string& output, ScanContext& context) const;
  // By path, for each wheel that is tagged only `linux_*`.
  std::map<std::string, RepairForecast> forecast(const std::vector<Input>& inputs,
                                                 const AuditArguments& audit, ScanContext& context) const;

  bool json = false;
  bool ignore_isa_level = false;
  bool allow_pure = false;
  Strings ldpaths;
};

}  // namespace wheelaudit
