// --stack and pins: picks the wheels for each target, from their names and metadata.
#pragma once

#include "wheelaudit/driver/pinned.hpp"
#include "wheelaudit/driver/setup.hpp"
#include "wheelaudit/driver/siblings/siblings.hpp"
#include "wheelaudit/install/pick.hpp"

namespace wheelaudit::driver {

class Stacks {
 public:
  // One stack of one target.
  struct Planned {
    const systems::Target* target;  // null if there is none
    install::Picks picks;
    install::Stack stack;  // without what only its files tell
    bool is_pinned = false;
    std::vector<const scan::Input*> sdists;  // that are picked in place of a wheel
  };

  struct Candidates {
    std::vector<scan::Input> given;  // with --stack: they join every stack
    std::vector<scan::Input> pinned;
    std::vector<scan::Input> spare;
  };

  // This only lists the wheels. The stacks are those of the pins, if there are any. Otherwise, of a target's
  // target environments, it keeps those where the most projects install.
  Stacks(const Candidates& candidates, const PinnedStacks* pins, const Setup& setup);

  // The wheel of a project for each stack, in order.
  using Replacements = std::map<std::string, std::vector<const scan::WheelListing*>>;
  // The same stacks with other releases, and with some projects left unread. The listings must outlive it.
  Stacks(const Stacks& original, const Replacements& replacements, const std::set<std::string>& left_out);

  const std::deque<Planned>& planned() const { return planned_; }
  // By any stack.
  std::vector<const scan::WheelListing*> picked() const;

  // What is not a wheel or an sdist with a proper name is never passed over, since it cannot be told what it
  // is.
  bool is_passed_over(const scan::Input& input) const {
    return wheels_.contains(input.path) && wheels_.at(input.path).empty();
  }
  Strings titles_on(const systems::Target* target) const;

  bool is_spare(const scan::WheelListing& wheel) const { return spare_.contains(&wheel); }
  std::span<const Planned* const> stacks_with(const scan::Input& input) const;

 private:
  using Listings = std::vector<const scan::WheelListing*>;

  void plan(const systems::Target* target, const Listings& given, const systems::PlatformOptions& options);
  void plan(const PinnedStacks::Planned& pinned, Listings wanted,
            const std::map<std::string, const scan::WheelListing*>& by_path);

  std::vector<scan::WheelListing> listings_;  // those of the inputs, and then the spare ones
  size_t first_spare_ = 0;
  std::set<const scan::WheelListing*> spare_;
  std::deque<Planned> planned_;
  std::map<std::string, std::vector<const Planned*>> wheels_;  // the inputs, by path
};

}  // namespace wheelaudit::driver
