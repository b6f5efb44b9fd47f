// Which files an installer takes for its pins on one destination.
#pragma once

#include "wheelaudit/stack/pins.hpp"
#include "wheelaudit/stack/stack.hpp"

namespace wheelaudit {

// Why there is no wheel to audit, where one was asked for.
struct WheelGap {
  enum class Cause : std::uint8_t {
    sdist,
    repository,
    no_file,
    contradiction,
    no_hash,
    wrong_hash,
    python,
    environment
  };

  bool is_built() const { return cause == Cause::sdist || cause == Cause::repository; }

  Cause cause;
  std::string path;         // what reports call it
  std::string subject;      // "numpy 2.1.0", or "the lock file"
  std::string destination;  // its title; empty outside a stack
  std::string reason;       // what does not hold
  std::string project;      // empty if it is about a whole list
  std::string version;
};

struct Selection {
  std::map<std::string, Choice> choices;  // by project
  std::vector<WheelGap> gaps;
  Unlisted unlisted;
  bool is_for_elsewhere = false;  // a lock file rules the destination out
  std::string error;              // why it cannot be told what is installed
};

Selection select_pins(std::span<const PinList> lists, const Destination& destination);

}  // namespace wheelaudit
