// --cache keeps what `judge` says of a wheel. The verdict is cheap, and is settled anew.
//
// The key has what is known before the audit: the program, the options, the targets, the wheel's name,
// content and stated hashes, and its stacks. The rest of what a result depends on shows only during the
// audit, so the entry holds it, and it is checked on each use: what was asked about the other wheels, and the
// files of the machine.
#pragma once

#include "wheelaudit/audit/judge.hpp"
#include "wheelaudit/audit/stacks.hpp"
#include "wheelaudit/cache/known_wheels.hpp"
#include "wheelaudit/cache/sightings.hpp"

namespace wheelaudit {

// Threads may share it.
class AuditCache {
 public:
  // One wheel's audit.
  struct Case {
    const Input& wheel;
    std::span<const Target* const> targets;
    std::span<const Stacks::Planned* const> stacks;
    SiblingIndex& siblings;
  };

  // The criteria are those of the settings, with every target and plat of the run.
  AuditCache(Store& store, const RunSettings& settings, const Criteria& criteria, const FileSystem& disk);

  Lister lister() {
    return [this](const Input& wheel) { return wheels_.listing_of(wheel); };
  }

  // The wheels of stacks bear on one another, so they must all be read unless this finds the result of each
  // case.
  bool recall_stacks(const Stacks& stacks, std::span<const Case> cases, Pool& pool);
  // Call once they are read. Nothing is kept of them if one has changed meanwhile, or could not be read.
  void confirm_stacks(const Stacks& stacks);

  std::optional<Judged> find(const Case& audit);
  void keep(const Case& audit, const Tree& tree, const Siblings& siblings, const Judged& judged);
  size_t results_found() const { return found_; }

 private:
  // Empty if nothing can be kept.
  std::string key_of(const Case& audit);
  std::string key_of(const Stacks::Planned& stack);
  std::optional<Judged> look_up(const Case& audit);
  std::optional<std::string> answers_to(const Strings& questions, SiblingIndex& siblings);
  std::optional<std::string> answer_to(const std::string& question, SiblingIndex& siblings);

  Store& store_;
  KnownWheels wheels_;
  Sightings sightings_;
  Criteria criteria_;
  std::string of_run_;
  std::map<const Stacks::Planned*, std::string> stack_keys_;
  std::map<std::string, Judged> recalled_;  // of the wheels of stacks, by path
  bool keeps_stacks_ = false;
  std::atomic<size_t> found_ = 0;
  std::mutex mutex_;
  std::map<std::string, std::string> answers_;
};

}  // namespace wheelaudit
