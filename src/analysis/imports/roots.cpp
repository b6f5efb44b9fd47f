#include "wheelaudit/analysis/imports/roots.hpp"

#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/python/evidence.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::analysis {

namespace {

// Those that an import of their name leads to, by name.
std::vector<const python::Module*> top_level_modules(python::Code& code) {
  python::ModuleIndex& modules = code.modules();
  std::vector<const python::Module*> found;
  for (const File& file : code.tree().files) {
    if (!python::is_module_file(file) ||
        (!file.name().starts_with("__init__.") && !modules.is_on_path(parent_of(file.path))))
      continue;
    const python::Module* module = modules.module_of(file);
    if (module != nullptr && is_top_level(*module, modules) &&
        python::is_identifier(before(module->name, ".")) &&
        modules.look_up(module->name, nullptr).deepest == module)
      found.push_back(module);
  }
  std::ranges::sort(found, {}, &python::Module::name);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

// An installer writes a script for each, and their names go into `written`.
void add_entry_points(python::Code& code, const Package& package, TopRoots& tops,
                      std::set<std::string>& written) {
  for (const packaging::EntryPoint& entry :
       packaging::parse_entry_points(package.entry_points.value_or(""))) {
    if (!entry.is_script() || !entry.target) continue;
    const auto [module, absent] = code.modules().look_up(entry.module(), nullptr);
    if (module != nullptr) written.insert(entry.name);
    if (module != nullptr && absent.empty())
      tops.commands.push_back(
          {Root::Kind::command, module, nullptr, entry.name, std::string(entry.object())});
  }
}

}  // namespace

// A namespace is only a folder, so a package in one is as much at the top as any. A `src` folder within
// another is a source tree that was packed by mistake.
bool is_top_level(const python::Module& module, const python::ModuleIndex& modules) {
  const python::Module* outer = module.parent;
  while (outer != nullptr && outer->is_namespace() && !outer->name.ends_with(".src") && module.is_package())
    outer = outer->parent;
  return outer == nullptr && modules.is_on_path(module);
}

void add_commands(python::Code& code, TopRoots& tops) {
  const Tree& tree = code.tree();
  std::set<std::string> written;
  for (const auto& package : tree.packages) add_entry_points(code, *package, tops, written);
  const std::string folder = join_path(tree.root, "bin");
  for (const File& file : tree.files)
    if (file.has_shebang && file.package != nullptr && parent_of(file.path) == folder &&
        !written.contains(std::string(file.name())) && python::is_python_script(tree, file))
      tops.commands.push_back(
          {.kind = Root::Kind::command, .script = &file, .name = std::string(file.name())});
}

TopRoots find_top_roots(python::Code& code, const AskedImports& asked) {
  TopRoots tops;
  for (const File* file : code.start_up_files())
    tops.at_start_up.push_back({.kind = Root::Kind::top_level, .script = file, .is_at_start_up = true});
  code.read_start_up(transformed(tops.at_start_up, &Root::script));
  for (const python::Module* module : top_level_modules(code)) {
    const bool is_helper = module->name.starts_with('_') && !module->is_package();
    (is_helper ? tops.helpers : tops.packages)
        .push_back(
            {is_helper ? Root::Kind::incidental : Root::Kind::top_level, module, nullptr, module->name});
  }
  add_commands(code, tops);
  for (const std::string& name : asked.modules) {
    const auto [module, absent] = code.modules().look_up(name, nullptr);
    tops.asked.push_back({Root::Kind::top_level, absent.empty() ? module : nullptr, nullptr, name});
  }
  for (const File& script : asked.scripts)
    tops.asked.push_back({Root::Kind::top_level, nullptr, &script, script.member});
  return tops;
}

}  // namespace wheelaudit::analysis
