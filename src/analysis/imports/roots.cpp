#include "wheelaudit/analysis/imports/roots.hpp"

#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/python/evidence.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::analysis {

namespace {

// A private one, such as `_yaml`, is there for another package to import.
bool is_public(const python::Module& module) { return !module.name.starts_with('_') || module.is_package(); }

}  // namespace

// A namespace is only a folder, so a package in one is as much at the top as any.
bool is_top_level(const python::Module& module, const python::ModuleIndex& modules) {
  const python::Module* outer = module.parent;
  while (outer != nullptr && outer->is_namespace() && module.is_package()) outer = outer->parent;
  return outer == nullptr && modules.is_on_path(module);
}

void add_commands(python::Code& code, TopRoots& tops) {
  const Tree& tree = code.tree();
  if (tree.wheel() == nullptr) return;
  for (const File& file : tree.files)
    if (file.has_shebang && parent_of(file.path) == tree.root + "/bin" &&
        python::is_python_script(tree, file))
      tops.commands.push_back(
          {.kind = Root::Kind::command, .script = &file, .command = std::string(file.name())});
  const std::string text = tree.wheel()->entry_points.value_or("");
  for (const packaging::EntryPoint& entry : packaging::parse_entry_points(text)) {
    if (!entry.is_script() || !entry.target) continue;
    const std::string_view name = trim(before(*entry.target, ":"));
    const std::string_view function =
        trim(before(std::string_view(*entry.target).substr(entry.target->find(':') + 1), "["));
    const auto [module, absent] = code.modules().look_up(name, nullptr);
    if (module != nullptr && absent.empty())
      tops.commands.push_back({Root::Kind::command, module, nullptr, entry.name, std::string(function)});
    else if (module != nullptr && python::is_identifier(absent) && code.package_names().is_closed(*module))
      tops.broken_commands.emplace_back(entry.name, fmt::format("{}.{}", module->name, absent));
  }
}

TopRoots find_top_roots(python::Code& code) {
  const Tree& tree = code.tree();
  TopRoots tops;
  for (const File& file : tree.files) {
    if (file.path.ends_with(".pth") && parent_of(file.path) == tree.site_packages) {
      code.steps_of(file);  // which adds its folders to the path
      tops.at_start_up.push_back({.kind = Root::Kind::top_level, .script = &file});
    }
  }
  for (const python::Module* module : code.all_modules())
    if (!module->is_namespace() && is_top_level(*module, code.modules()) && is_public(*module))
      tops.packages.push_back({Root::Kind::top_level, module});
  add_commands(code, tops);
  return tops;
}

}  // namespace wheelaudit::analysis
