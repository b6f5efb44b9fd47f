#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Gathers the findings of one input from its tags and targets, and tells each cause once.
class FindingMerger {
 public:
  // With `tag_binds`, a broken tag fails the wheel even if it hurts no target.
  FindingMerger(Strings targets, bool tag_binds) : targets_(std::move(targets)), tag_binds_(tag_binds) {}

  void add_for_input(Findings findings);
  void add_for_target(Findings findings, const std::string& target);
  // Call after the targets.
  void add_for_tag(Findings findings);

  // Worst first, and then by rule and member.
  Findings take_sorted();

 private:
  void add(Finding finding);

  Strings targets_;
  bool tag_binds_;
  Findings findings_;
  std::unordered_map<std::string, size_t> by_identity_;
  std::unordered_set<std::string> told_by_targets_;
  std::unordered_set<std::string> told_by_tags_;
};

// Adds what only a variant of a platform shows, with its condition as evidence.
void add_findings_of_variant(Findings& findings, Findings of_variant, const std::string& condition);

}  // namespace wheelaudit
