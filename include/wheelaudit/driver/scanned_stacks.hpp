// Reads the wheels of all stacks, and sees what they do to one another. Each is then checked as usual, with
// its stacks at hand.
#pragma once

#include "wheelaudit/driver/stacks.hpp"

namespace wheelaudit::driver {

class ScannedStacks {
 public:
  struct Scanned {
    install::Stack stack;
    std::unique_ptr<SiblingIndex> siblings;
    std::vector<std::shared_ptr<const analysis::Platform>>
        platforms;  // they hold the system's files among the process libraries
  };

  // Throws Failure if a spare wheel is needed and damaged.
  ScannedStacks(const Stacks& stacks, const Setup& setup);

  const Scanned& of(const Stacks::Planned& planned) const { return scanned_.at(&planned); }
  // Null if the wheel is in no stack, or could not be opened.
  std::shared_ptr<const Tree> tree_of(const scan::Input& wheel) const;

 private:
  void scan_picked(const Stacks& stacks);
  Scanned gather(const Stacks::Planned& planned) const;
  void find_process_libraries(const Stacks::Planned& planned, const systems::System& system,
                              Scanned& scanned) const;

  const Setup& setup_;
  SiblingIndex::ReadTrees trees_;
  SiblingIndex::ReadTrees sibling_trees_;
  std::map<const Stacks::Planned*, Scanned> scanned_;
};

}  // namespace wheelaudit::driver
