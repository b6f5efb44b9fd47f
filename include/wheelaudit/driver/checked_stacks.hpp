// The wheels of a stack bear on one another, so all are read and checked before any result is given.
#pragma once

#include "wheelaudit/driver/analysis.hpp"

namespace wheelaudit::driver {

class CheckedStacks {
 public:
  // Throws Failure if a spare wheel is needed and damaged.
  CheckedStacks(const Plan& plan, const Setup& setup);
  CheckedStacks(const CheckedStacks&) = delete;
  CheckedStacks& operator=(const CheckedStacks&) = delete;
  ~CheckedStacks();

  // Null if the wheel is in no stack, or could not be opened.
  std::shared_ptr<const Tree> tree_of(const scan::Input& wheel) const {
    return value_or(trees_, wheel.path, nullptr);
  }
  // Once for each wheel that has a tree. It throws what stopped the audit.
  Analysis take(const scan::Input& wheel);

 private:
  struct Outcome {
    Analysis analysis;
    std::exception_ptr failure;
  };
  class Run;

  void scan_picked(const Stacks& stacks, const Setup& setup);

  SiblingIndex::ReadTrees trees_;
  std::map<std::string, Outcome> outcomes_;  // by path
  std::unique_ptr<Run> run_;  // kept, so that a program which is about to end need not take it apart
};

}  // namespace wheelaudit::driver
