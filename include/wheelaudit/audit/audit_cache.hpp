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
  // `options` stands for all that the criteria were made from. They name every target and plat of the run.
  AuditCache(Store& store, const Strings& options, const Criteria& criteria, const FileSystem& disk);

  Lister lister() {
    return [this](const Input& wheel) { return wheels_.listing_of(wheel); };
  }
  // Call before key_of, for the wheels of stacks.
  void learn(const Stacks& stacks, Pool& pool);
  // Empty if its result cannot be kept.
  std::string key_of(const Input& wheel, std::span<const Target* const> targets,
                     std::span<const Stacks::Planned* const> stacks);

  std::optional<Judged> find(const std::string& key, SiblingIndex& siblings);
  // It keeps nothing if a wheel has changed meanwhile.
  void keep(const std::string& key, const Input& wheel, const Judged& judged, SiblingIndex& siblings,
            const Strings& questions);
  // Call once the stacks are read. If one of their wheels has changed or could not be read, no more is kept
  // of them.
  bool are_as_learnt(const Stacks& stacks);

 private:
  std::string key_of(const Stacks::Planned& stack);
  std::optional<std::string> answers_to(const Strings& questions, SiblingIndex& siblings);
  std::optional<std::string> answer_to(const std::string& question, SiblingIndex& siblings);

  Store& store_;
  KnownWheels wheels_;
  Sightings sightings_;
  std::vector<const Plat*> plats_;
  Strings target_names_;
  std::string of_run_;
  std::map<const Stacks::Planned*, std::string> stack_keys_;
  std::mutex mutex_;
  std::map<std::string, std::string> answers_;
};

}  // namespace wheelaudit
