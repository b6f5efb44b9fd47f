#include "wheelaudit/install/stack.hpp"

#include "wheelaudit/base/table.hpp"

namespace wheelaudit::install {

void ProvidedModules::add(const Tree& tree) {
  for (const File& file : tree.files) {
    if (file.is_folder || file.path == tree.site_packages || !is_within(file.path, tree.site_packages))
      continue;
    const std::string_view path = file.path;
    const size_t start = tree.site_packages.size() + 1;
    const auto name_up_to = [&](size_t end) {
      return replace_all(path.substr(start, end - start), "/", ".");
    };
    size_t slash = path.find('/', start);
    while (slash != std::string_view::npos &&
           tree.find(join_path(path.substr(0, slash), "__init__.py")) == nullptr) {
      namespaces_.insert(name_up_to(slash));
      slash = path.find('/', slash + 1);
    }
    whole_.insert(name_up_to(slash != std::string_view::npos ? slash : path.find('.', path.rfind('/'))));
  }
}

std::string_view ProvidedModules::absent_part(std::string_view module) const {
  static const SortedTable standard_modules("standard-modules.tsv");
  if (module.starts_with("__main__") || !standard_modules.find(before(module, ".")).empty()) return "";
  for (size_t dot = module.find('.');; dot = module.find('.', dot + 1)) {
    const std::string_view start = module.substr(0, dot);
    if (whole_.contains(start)) return "";
    if (!namespaces_.contains(start)) return start;
    if (dot == std::string_view::npos) return "";
  }
}

Stack stack_of_environment(const Tree& environment) {
  const bool is_pypy = base_name(parent_of(environment.site_packages)).starts_with("pypy");
  const Version& release = environment.python_release;
  Stack stack;
  stack.environment.python = {
      .implementation = is_pypy ? "pp" : "cp",
      .version = release.empty() ? environment.python : Version{release[0], release[1]},
      .release = release};
  stack.environment.markers = markers_of(stack.environment.python);
  stack.modules.add(environment);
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
