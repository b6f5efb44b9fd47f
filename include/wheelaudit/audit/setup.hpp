// The options of a run, parsed and with their targets opened. Every job reads it, and none changes it.
#pragma once

#include "wheelaudit/audit/baseline.hpp"
#include "wheelaudit/audit/ignore.hpp"
#include "wheelaudit/audit/timings.hpp"
#include "wheelaudit/cache/known_wheels.hpp"
#include "wheelaudit/platform/file_system.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

struct AuditOptions {
  RunSettings settings;
  std::optional<Strings> library_path;
  Strings with;
  std::uint64_t upload_size_limit = RuleSettings().upload_size_limit;
  bool shows_notes = true;
  bool describe = true;  // fill in each result's binaries
  std::shared_ptr<Baseline> baseline;
  std::shared_ptr<Store> cache;
  std::shared_ptr<Timings> timings;
};

// What the options mean for one kind of input.
struct Criteria {
  RuleSettings rules;
  std::vector<const Target*> targets;
  PlatformOptions platform;  // for the platforms of tags
  FailOn fail_on;
  bool for_installer;  // help speaks to whoever installs, and not to whoever builds
};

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
  Setup(AuditOptions given, Expected expected, ScanContext& scan_context);

  const Criteria& criteria_for(InputKind kind) const { return criteria_.at(kind); }
  Strings target_names() const;
  Lister lister() const;

  const AuditOptions options;
  ScanContext& context;
  const FileSystem disk;
  const std::vector<Ignore> ignores;
  const std::vector<std::unique_ptr<const Plat>> plats;
  const std::vector<std::unique_ptr<const Target>> targets;
  const std::unique_ptr<const Target>
      default_host;                                 // for all but wheels, if there is no target and no --plat
  const std::unique_ptr<KnownWheels> known_wheels;  // with --cache

 private:
  DescriptionRenderer renderer_;
  std::map<InputKind, Criteria> criteria_;
};

}  // namespace wheelaudit
