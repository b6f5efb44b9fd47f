// Following a whole package takes longer than inflating it, and a sound wheel should not pay for that. So
// this finds the few modules that seem to import an absent one, and works back from them through their
// importers.
#pragma once

#include "wheelaudit/analysis/imports/roots.hpp"

namespace wheelaudit::analysis {

enum class Extent : std::uint8_t { reached, all };

struct Suspects {
  std::vector<const python::Module*> named;  // by lines of imports that lead from the top
  std::vector<const python::Module*> others;
};

Suspects find_suspects(python::Code& wheel, Extent extent);

// The imports of absent modules that can fail as the module is imported, if all else that it imports works.
std::vector<const python::Step*> escaping_absences(python::Code& wheel, const python::Module& module);

// False only if no top-level import or command can come to an absent module.
bool may_reach_absence(python::Code& wheel, std::vector<const python::Module*> suspects,
                       const std::vector<Root>& commands);

}  // namespace wheelaudit::analysis
