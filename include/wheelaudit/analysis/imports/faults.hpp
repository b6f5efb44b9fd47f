// What makes an import fail in Python itself: a module or a name that is absent, a file that cannot be
// compiled, or code that gives up.
#pragma once

#include "wheelaudit/analysis/imports/breakage.hpp"
#include "wheelaudit/analysis/imports/dlopen_model.hpp"
#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/suspects.hpp"
#include "wheelaudit/python/code.hpp"

namespace wheelaudit::analysis {

struct ImportFault {
  python::Step::Lack lack = python::Step::Lack::submodule;
  std::string name;  // dotted. Of a file that cannot be compiled the reason, and of a `raise` the class
  const Package* owner = nullptr;  // of the member
  std::string member;              // that asks for it
  int line = 0;
  std::string entry_point;            // that names it, as in "the command demo", if no line does
  const Package* provider = nullptr;  // whose module lacks it
  python::Errors errors = 0;
  Strings other_projects;  // absent modules of other projects, any of which would have served in its place
  Breakage breakage;
  bool is_reached = false;         // from a top-level import or a command
  bool may_be_made = false;        // by code that hooks into imports
  bool may_be_hidden = false;      // by an earlier fault, or by the error of a handler
  bool is_told_by_code = false;    // so Python's words are not known
  bool is_for_old_finder = false;  // of a module that is no package
  python::Minors minors = 0;       // that have it, if several were tried
};

inline bool is_fault_of_python(const python::Step& step) {
  return step.kind == python::Step::Kind::import_absent || step.kind == python::Step::Kind::raise;
}

// Those that a walk from the top has come to, and those of the entry points.
std::vector<ImportFault> reached_import_faults(python::Code& code,
                                               const std::deque<Requests::Absent>& absences);
// Those of a walk through a lone wheel. Without a model of dlopen, every binary loads.
std::vector<ImportFault> find_reached_faults(python::Code& wheel, DlopenModel* dlopen_model);
// Those to which the skim of a lone wheel points. In a sound one, this reads no more than a few `__init__.py`
// files.
std::vector<ImportFault> find_suspected_faults(python::Code& wheel, DlopenModel* dlopen_model, Extent extent);

}  // namespace wheelaudit::analysis
