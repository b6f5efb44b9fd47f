// The wheels of a stack are laid out as one installation and checked together. Each finding then goes to the
// wheel that it is about.
#pragma once

#include "driver/input_check.hpp"

namespace wheelaudit::driver {

// Stacks with the same wheels and the same kind of Python share it, and with it the Python that has been
// read.
struct LaidOutStack {
  LaidOutStack(std::vector<const Tree*> in_order, const Stacks::Planned& planned, const Setup& setup);

  std::vector<const Tree*> wheels;
  std::unique_ptr<const Tree> tree;
  analysis::Installation installation;
};

class StackCheck {
 public:
  // The checks of those wheels that are judged.
  using Wheels = std::map<const Package*, InputCheck*>;

  StackCheck(const Stacks::Planned& planned, const LaidOutStack& stack, const Setup& setup);

  // These come in this order. Before the last, each wheel has been checked by itself.
  void run();
  void compare_with_other_order();
  void hand_out(const Wheels& wheels);

 private:
  void give_up(const LimitExceeded& error);
  void sort_out(const Wheels& wheels, std::map<const Package*, Findings>& findings,
                std::map<const Package*, std::vector<ImportReport>>& imports);
  const Package* wheel_for(const Finding& finding, const Wheels& wheels) const;
  const Package* first_of(const Wheels& wheels) const;

  const Stacks::Planned& planned_;
  const install::Stack* stack_;
  const LaidOutStack& laid_out_;
  const Setup& setup_;
  std::unique_ptr<const rules::Needs> needs_;
  std::optional<PlatformCheck> check_;
  Findings findings_;
};

}  // namespace wheelaudit::driver
