// The modules of a wheel's own packages that its code imports, and that it lacks.
#pragma once

#include "wheelaudit/analysis/imports/breakage.hpp"
#include "wheelaudit/analysis/imports/dlopen_model.hpp"
#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/roots.hpp"
#include "wheelaudit/python/code.hpp"

namespace wheelaudit::analysis {

struct AbsentModule {
  std::string name;
  const Package* owner;  // of the member
  std::string member;    // that asks for it
  int line = 0;
  Breakage breakage;
  bool is_reached = false;        // from a top-level import or a command
  bool may_be_made = false;       // by code that hooks into imports
  bool may_be_attribute = false;  // it is asked for as `from package import name`
};

// Those that a walk from the top has come to.
std::vector<AbsentModule> reached_absent_modules(python::Code& code, const TopRoots& tops,
                                                 std::span<const Requests::Absent> absences);
// In a sound wheel, this reads no more than a few `__init__.py` files. Without a model of dlopen, every
// binary loads.
std::vector<AbsentModule> find_absent_modules(python::Code& wheel, DlopenModel* dlopen_model = nullptr);

}  // namespace wheelaudit::analysis
