#include "wheelaudit/rules/rule.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit {

std::vector<PythonInstallation> pythons_of(const Trial& trial) {
  const Tree& tree = trial.tree;
  if (tree.kind == InputKind::environment && !tree.python.empty())
    return {{.version = tree.python, .free_threaded = parent_of(tree.site_packages).ends_with('t')}};
  if (tree.wheel() == nullptr) return {};
  std::vector<PythonInstallation> pythons = cpythons_served_by(*tree.wheel());
  const PythonInstallation& known = trial.platform.python;
  if (known.version.empty()) return pythons;
  // On another Python the wheel does not install, which is a finding of its own.
  const bool installs =
      known.implementation == "cp" && std::ranges::any_of(pythons, [&](const PythonInstallation& each) {
        return series_of(each) == series_of(known);
      });
  if (installs) return {known};
  return trial.against == Trial::Against::target ? std::vector<PythonInstallation>() : pythons;
}

}  // namespace wheelaudit
