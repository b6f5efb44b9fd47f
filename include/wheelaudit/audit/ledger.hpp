#pragma once

#include "wheelaudit/audit/ignore.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Gathers the findings of one input from its tags and targets, and settles what they add up to.
class Ledger {
 public:
  // With `tag_binds`, a broken tag fails the wheel even if it hurts no target.
  Ledger(Strings targets, bool tag_binds) : targets_(std::move(targets)), tag_binds_(tag_binds) {}

  void add_for_input(Findings findings);
  void add_for_target(Findings findings, const std::string& target);
  // Call after the targets.
  void add_for_tag(Findings findings);

  // Fills in the findings, worst first, and the verdicts.
  void settle(const Tree& tree, const std::vector<Ignore>& ignores, bool strict, Result& result);

 private:
  void add(Finding finding);

  Strings targets_;
  bool tag_binds_;
  Findings findings_;
  std::unordered_map<std::string, size_t> by_text_;
  std::unordered_set<std::string> told_by_targets_;
  std::unordered_set<std::string> told_by_tags_;
};

}  // namespace wheelaudit
