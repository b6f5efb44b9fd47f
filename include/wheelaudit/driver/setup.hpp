// The options of a run, parsed and with their targets opened. Every job reads it, and none changes it.
#pragma once

#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/driver/cache/known_wheels.hpp"
#include "wheelaudit/driver/policy.hpp"
#include "wheelaudit/driver/timings.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::driver {

struct AuditOptions {
  RunSettings settings;
  std::optional<Strings> library_path;
  Strings with;
  std::uint64_t upload_size_limit = rules::RuleSettings().upload_size_limit;
  bool shows_notes = true;
  bool describe = true;     // fill in each result's binaries
  bool checks_tags = true;  // if not, a wheel is loaded only on the targets
  std::shared_ptr<Baseline> baseline;
  std::shared_ptr<Store> cache;
  std::shared_ptr<Timings> timings;
};

// What the options mean for one kind of input.
struct Criteria {
  rules::RuleSettings rules;
  std::vector<const systems::Target*> targets;
  systems::PlatformOptions platform;  // for the platforms of tags
  FailOn fail_on;
  bool for_installer;  // help speaks to whoever installs, and not to whoever builds
};

// And not a module. A relative path starts at the folder.
bool names_a_script(std::string_view import, std::string_view folder = ".");
// Throws Failure.
FailOn parse_fail_on(const std::string& text);

class Setup {
 public:
  // Finding a target's Python takes time, and only wheels need it. Only the others need a default target.
  struct Expected {
    bool wheels = false;
    bool others = false;
  };

  // Throws Failure for a bad option.
  Setup(AuditOptions given, Expected expected, scan::ScanContext& scan_context);

  const Criteria& criteria_for(InputKind kind) const {
    return criteria_.at(criteria_.contains(kind) ? kind : InputKind::directory);
  }
  Strings target_names() const;
  scan::Lister lister() const;

  const AuditOptions options;
  scan::ScanContext& context;
  const analysis::FileSystem disk;
  const std::vector<Ignore> ignores;
  const analysis::AskedImports asked;
  const std::vector<std::unique_ptr<const systems::Plat>> plats;
  const std::vector<std::unique_ptr<const systems::Target>> targets;
  const std::unique_ptr<const systems::Target>
      default_host;                                 // for all but wheels, if there is no target and no --plat
  const std::unique_ptr<KnownWheels> known_wheels;  // with --cache

 private:
  pypi::DescriptionRenderer renderer_;
  std::map<InputKind, Criteria> criteria_;  // a kind that has none of its own is like a folder
};

}  // namespace wheelaudit::driver
