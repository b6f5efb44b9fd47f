// Which files an installer takes for its pins on one target environment.
#pragma once

#include "wheelaudit/install/pins.hpp"
#include "wheelaudit/install/stack.hpp"

namespace wheelaudit::install {

// Why there is no wheel to audit, where one was asked for.
struct MissingWheel {
  enum class Cause : std::uint8_t {
    sdist,
    repository,
    no_file,
    contradiction,
    no_hash,
    wrong_hash,
    python,
    other_machine
  };

  bool is_built() const { return cause == Cause::sdist || cause == Cause::repository; }

  Cause cause;
  std::string path;         // what reports call it
  std::string subject;      // "numpy 2.1.0", or "the lock file"
  std::string environment;  // its title; empty outside a stack
  std::string reason;       // what does not hold
  std::string project;      // empty if it is about a whole list
  std::string version;
};

struct Selection {
  std::map<std::string, Choice> choices;  // by project
  std::vector<MissingWheel> missing_wheels;
  Unlisted unlisted;
  bool is_for_elsewhere = false;  // a lock file rules the target environment out
  std::string error;              // why it cannot be told what is installed
};

Selection select_pins(std::span<const PinList> lists, const TargetEnvironment& environment);

}  // namespace wheelaudit::install
