#include "wheelaudit/rules/rule.hpp"

#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::rules {

std::vector<python::PythonInstallation> cpythons_of(const Tree& tree) {
  if (tree.kind == InputKind::environment && !tree.python.empty())
    return {{.version = tree.python, .free_threaded = parent_of(tree.site_packages).ends_with('t')}};
  return tree.wheel() != nullptr ? python::cpythons_served_by(*tree.wheel())
                                 : std::vector<python::PythonInstallation>();
}

std::vector<python::PythonInstallation> pythons_of(const PlatformContext& context) {
  std::vector<python::PythonInstallation> pythons = cpythons_of(context.tree);
  std::erase_if(pythons, [&](const python::PythonInstallation& each) {
    return each.version < context.platform.first_python;
  });
  const python::PythonInstallation& known = context.platform.python;
  if (context.tree.is_on_disk() || known.version.empty()) return pythons;
  // On another Python the wheel does not install, which is a finding of its own.
  const bool installs = known.implementation == "cp" &&
                        std::ranges::any_of(pythons, [&](const python::PythonInstallation& each) {
                          return python::series_of(each) == python::series_of(known);
                        });
  if (installs) return {known};
  return context.against == PlatformContext::Against::target ? std::vector<python::PythonInstallation>()
                                                             : pythons;
}

}  // namespace wheelaudit::rules
