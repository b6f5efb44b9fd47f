// --cache keeps what the passes say of a wheel. The verdict is cheap, and is given anew.
//
// The key has what is known before the audit: the program, the options, the targets, the wheel's name,
// content and stated hashes, and its stacks. The rest of what a result depends on shows only during the
// audit, so the entry holds it, and it is checked on each use: what was asked about the other wheels, and the
// files of the machine.
#pragma once

#include "wheelaudit/driver/cache/sightings.hpp"
#include "wheelaudit/driver/checked_stacks.hpp"

namespace wheelaudit::driver {

// Threads may share it.
class AuditCache {
 public:
  // It looks up the jobs that are in a stack at once.
  AuditCache(const Setup& setup, const Plan& plan, std::span<const Job* const> jobs);

  // The wheels of stacks bear on one another, so they must all be read unless it has the result of each.
  bool has_all_of_stacks() const { return has_all_of_stacks_; }
  // If one has changed while they were read, or could not be read, nothing may be kept of them.
  bool are_unchanged(const Stacks& stacks, const CheckedStacks& scanned);

  std::optional<Analysis> find(const Job& job);
  void keep(const Job& job, const Analysis& analysis);
  size_t results_found() const { return found_; }

 private:
  // Empty if nothing can be kept.
  std::string key_of(const Job& job);
  std::string key_of(const Stacks::Planned& stack);
  std::optional<Analysis> look_up(const Job& job);
  std::optional<std::string> answers_to(const Strings& questions);
  std::optional<std::string> answer_to(const std::string& question);

  const Setup& setup_;
  Store& store_;
  KnownWheels& wheels_;
  SiblingIndex& siblings_;
  Sightings sightings_;
  std::string of_run_;
  std::map<const Stacks::Planned*, std::string> stack_keys_;
  std::map<std::string, Analysis> recalled_;  // of the wheels of stacks, by path
  bool has_all_of_stacks_ = true;
  std::atomic<size_t> found_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::string> answers_;
};

}  // namespace wheelaudit::driver
