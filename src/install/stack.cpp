#include "wheelaudit/install/stack.hpp"

namespace wheelaudit::install {

Stack stack_of_environment(const Tree& environment) {
  const bool is_pypy = base_name(parent_of(environment.site_packages)).starts_with("pypy");
  const Version& release = environment.python_release;
  Stack stack;
  stack.environment.python = {
      .implementation = is_pypy ? "pp" : "cp",
      .version = release.empty() ? environment.python : Version{release[0], release[1]},
      .release = release};
  stack.environment.markers = markers_of(stack.environment.python);

  for (const auto& package : environment.packages) {
    const std::string version = package->metadata ? package->metadata->get("Version") : "";
    stack.projects.emplace(normal_project_name(package->name.project),
                           Stack::Project{version.empty() ? package->name.version : version});
  }
  for (const auto& [name, version] : environment.other_projects)
    stack.projects.emplace(name, Stack::Project{version});
  for (auto& [name, project] : stack.projects) project.overrides_requirements = true;
  return stack;
}

}  // namespace wheelaudit::install
