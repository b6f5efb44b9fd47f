// Installs wheels in memory. The result is an environment like any other, so a stack and the venv that is
// made from it get one verdict.
#pragma once

#include "wheelaudit/install/stack.hpp"

namespace wheelaudit::install {

// A later wheel overwrites the files of an earlier one. The wheels must outlive the result.
std::unique_ptr<Tree> lay_out(std::span<const Tree* const> wheels, const Stack& stack);

// An environment as it would be with these wheels in place of its own releases of their projects. Nothing on
// the disk changes. The projects that are left out count as unread. The trees must outlive the result.
std::unique_ptr<Tree> lay_over(const Tree& environment, std::span<const Tree* const> wheels,
                               const std::set<std::string>& left_out);

}  // namespace wheelaudit::install
