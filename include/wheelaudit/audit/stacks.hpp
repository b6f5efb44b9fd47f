// --stack and pins: picks the wheels for each target, reads them all, and sees what they do to one another.
// Each wheel is then judged as usual, with its stacks at hand.
#pragma once

#include "wheelaudit/audit/pinned.hpp"
#include "wheelaudit/audit/siblings.hpp"
#include "wheelaudit/stack/pick.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

class Stacks {
 public:
  // One stack of one target.
  struct Planned {
    const Target* target;  // null if there is none
    Picks picks;
    Stack stack;
    std::vector<const Input*> sdists;  // that are picked in place of a wheel
    std::unique_ptr<SiblingIndex> siblings;
    std::vector<std::shared_ptr<const Platform>>
        platforms;  // they hold the system's files among the residents
  };

  struct Candidates {
    std::vector<Input> given;  // with --stack: they join every stack
    std::vector<Input> pinned;
    std::vector<Input> spare;
  };

  // This only lists the wheels. The stacks are those of the pins, if there are any. Otherwise, of a target's
  // destinations, it keeps those where the most projects install.
  Stacks(const Candidates& candidates, const PinnedStacks* pins, const std::vector<const Target*>& targets,
         const PlatformOptions& options, ScanContext& context, const Lister& lister);

  const std::deque<Planned>& planned() const { return planned_; }
  // By any stack.
  std::vector<const WheelListing*> picked() const;

  // What is not a wheel or an sdist with a proper name is never passed over, since it cannot be told what it
  // is.
  bool is_passed_over(const Input& input) const {
    return wheels_.contains(input.path) && wheels_.at(input.path).empty();
  }
  Strings titles_on(const Target* target) const;

  // Throws Failure if a spare wheel is needed and damaged.
  void read(const Strings& exclude);
  // Null if the input is in no stack, or could not be opened.
  const Tree* tree_of(const Input& input) const;
  // The same, also for a spare wheel.
  const Tree* read_tree(const Input& wheel) const;
  std::span<const Planned* const> stacks_with(const Input& input) const;

 private:
  using Listings = std::vector<const WheelListing*>;

  void plan(const Target* target, const Listings& given, const PlatformOptions& options);
  void plan(const PinnedStacks::Planned& pinned, Listings wanted,
            const std::map<std::string, const WheelListing*>& by_path);
  void scan_picked();
  void gather(Planned& planned);
  void find_residents(Planned& planned, const System& system, const Strings& exclude);

  ScanContext& context_;
  const FileSource& disk_;
  std::vector<WheelListing> listings_;  // those of the inputs, and then the spare ones
  size_t first_spare_ = 0;
  std::deque<Planned> planned_;
  std::map<std::string, std::vector<const Planned*>> wheels_;  // the inputs, by path
  SiblingIndex::ReadTrees trees_;
  SiblingIndex::ReadTrees sibling_trees_;
};

}  // namespace wheelaudit
