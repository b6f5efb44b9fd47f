#include "wheelaudit/python/code.hpp"

#include "python/binary_strings.hpp"
#include "python/evaluation/workspace.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::python {

Code::Code(const Tree& tree, packaging::MarkerValues markers, FindAbsent find_absent)
    : tree_(tree), markers_(std::move(markers)), find_absent_(std::move(find_absent)) {}

Code::~Code() = default;

Workspace& Code::workspace() {
  if (!workspace_) workspace_ = std::make_unique<Workspace>(tree_, markers_, find_absent_);
  return *workspace_;
}

ModuleIndex& Code::modules() { return workspace().modules; }

PackageNames& Code::package_names() { return workspace().package_names; }

const std::vector<const Module*>& Code::all_modules() {
  if (all_modules_) return *all_modules_;
  std::unordered_set<const Package*> with_binaries;
  for (const File* binary : tree_.binaries) with_binaries.insert(binary->package);
  std::unordered_set<const Module*> found;
  for (const File& file : tree_.files) {
    const bool is_of_interest = tree_.kind != InputKind::environment ||
                                (file.package != nullptr && with_binaries.contains(file.package));
    if (!is_of_interest ||
        (!file.path.ends_with(".py") && !file.path.ends_with(".so") && !has_pyd_suffix(file.path)))
      continue;
    const Module* module = modules().module_of(file);
    while (module != nullptr && found.insert(module).second) module = module->parent;
  }
  all_modules_.emplace(found.begin(), found.end());
  std::ranges::sort(*all_modules_, {},
                    [](const Module* module) { return std::tie(module->name, module->root); });
  return *all_modules_;
}

const ScriptSteps& Code::steps_of(const File& file) { return workspace().steps_of(file); }

bool Code::is_called(const FunctionSteps& function) { return workspace().called.contains(function.at); }

const std::vector<const File*>& Code::unread_files() { return workspace().unread; }

std::vector<const File*> Code::builds_taken(const Module& module) const {
  const Version version = Version::parse(value_or(markers_, "python_version", ""));
  std::vector<const File*> builds = module.builds;
  std::erase_if(builds, [&](const File* build) {
    return imports_suffix({.version = version}, *build) == Answer::no &&
           imports_suffix({.version = version, .free_threaded = true}, *build) == Answer::no;
  });
  return builds;
}

// A compiler keeps the file's name for tracebacks. mypyc may put the code in a library that the module
// imports.
bool Code::follows_source(const Module& module) {
  if (module.source == nullptr || module.builds.empty()) return module.source != nullptr;
  const std::vector<const File*> builds = builds_taken(module);
  return builds.empty() || may_mention(*builds[0], "__mypyc") ||
         may_mention(*builds[0], module.source->name());
}

const std::vector<const Module*>& Code::modules_named_by(const Module& extension) {
  const auto [named, is_new] = named_.try_emplace(&extension);
  if (is_new && !extension.builds.empty())
    named->second = modules_named_in(modules(), *extension.builds[0], extension);
  // Its source shows its imports, except for those that link one compiled module to another (Cython's
  // cimport).
  if (is_new && follows_source(extension))
    std::erase_if(named->second, [](const Module* module) { return module->builds.empty(); });
  return named->second;
}

bool Code::may_mention(const File& file, std::string_view name) {
  const auto [mentioned, is_new] = mentioned_.try_emplace({&file, std::string(name)});
  if (is_new) {
    bytes_searched_ += file.size + limits::mib / 16;
    mentioned->second =
        bytes_searched_ > limits::bytes_searched_again || python::may_mention(tree_, file, name);
  }
  return mentioned->second;
}

}  // namespace wheelaudit::python
