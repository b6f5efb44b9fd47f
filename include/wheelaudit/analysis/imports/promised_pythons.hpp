// A lone wheel is held to each Python that it promises. Its imports are walked once for all those that
// its code does not tell apart.
//
// To parse all that a large package imports takes longer than inflating it. So a plain check does that only
// for a wheel with little Python, and otherwise goes by the skim (suspects.hpp) and by each top-level
// `__init__.py`.
#pragma once

#include "wheelaudit/analysis/imports/faults.hpp"

namespace wheelaudit::analysis {

struct PromisedPythons {
  // If the markers name no release, those for which pip installs the wheel.
  PromisedPythons(const Tree& tree, packaging::MarkerValues known);

  // Adds to `found`, which has the faults that a skim of `skimmed` has shown. `compiles_all` also reports the
  // files that no import reaches.
  void add_faults(std::vector<ImportFault>& found, python::Code& skimmed, bool compiles_all,
                  Pool* pool) const;

  const Tree& wheel;
  packaging::MarkerValues markers;
  python::Minors minors = 0;
  DlopenModel* dlopen_model = nullptr;  // of a target on which some binary may not load
};

}  // namespace wheelaudit::analysis
