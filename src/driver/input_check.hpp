// The passes of one input, from its tree to its result.
#pragma once

#include <future>

#include "driver/findings.hpp"
#include "driver/import_outcomes.hpp"
#include "driver/platform_check.hpp"
#include "wheelaudit/driver/analysis.hpp"

namespace wheelaudit::driver {

// A wheel that does not install there, or could not be read, is checked by itself.
bool is_laid_out(const Tree& wheel, const Stacks::Planned& stack);

class InputCheck {
 public:
  // The stacks are the job's, and are empty for an input that stands alone.
  InputCheck(const Job& job, const Setup& setup, std::shared_ptr<const Tree> tree, ChosenSiblings siblings,
             std::span<const Stacks::Planned* const> stacks = {});

  const Tree& tree() const { return tree_; }
  // The rules of the input itself, and then those of each platform on which it is not part of a stack.
  void check_by_itself();
  // What the input's own findings break in a stack, and whether it installs there.
  Findings findings_in(const PlatformCheck& stack);
  // Its part of a stack's findings and imports. The check is null if the stack is past a limit.
  void add_stack(const Stacks::Planned& planned, const PlatformCheck* stack, Findings findings,
                 std::vector<ImportReport> imports);
  // It is given all of a platform's imports.
  void note_asked(std::span<const OwnedImport> imports);
  // Each cause is told once, in its final words.
  Analysis finish();

 private:
  struct SystemNeeds {
    const systems::System* system;
    std::unique_ptr<const rules::Needs> needs;
  };

  void check_system(const systems::System& system);
  void take_input_findings();
  void check_targets(const SystemNeeds& on);
  Findings check(const SystemNeeds& on, std::shared_ptr<const analysis::Platform> platform, Against against,
                 std::span<const install::Stack* const> stacks);

  bool wants_loads() const;
  void describe(const PlatformCheck& check, const rules::Needs& needs);

  const Job& job_;
  const Setup& setup_;
  Analysis analysis_;
  const Tree& tree_;
  analysis::Installation installation_;
  std::span<const Stacks::Planned* const> planned_;
  std::optional<install::Stack> environment_;
  std::vector<const install::Stack*> stacks_;  // those that have no target
  rules::InputContext input_;
  Stopwatch watch_;
  std::deque<SystemNeeds> needs_;
  std::shared_future<Findings> of_input_rules_;  // the first thread that waits for them runs those rules
  Findings of_needs_;
  FindingsByPlatform findings_;
  Findings waiting_;  // of the input itself, but what they break depends on the platform
  bool have_impact_ = false;
  bool is_narrowed_ = false;  // by --import
  bool is_asked_unknown_ = false;
};

}  // namespace wheelaudit::driver
