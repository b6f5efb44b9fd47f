#include "wheelaudit/python/code.hpp"

#include "python/binary_strings.hpp"
#include "python/evaluation/workspace.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::python {

packaging::MarkerValues visible_to_code(packaging::MarkerValues markers) {
  static const Strings visible = split_any(
      "implementation_name os_name platform_machine platform_python_implementation platform_system "
      "python_version sys_platform");
  std::erase_if(markers, [](const auto& marker) { return !contains(visible, marker.first); });
  return markers;
}

Code::Code(const Tree& tree, packaging::MarkerValues markers, Pool* pool)
    : tree_(tree), markers_(std::move(markers)), pool_(pool) {}

Code::~Code() = default;

Workspace& Code::workspace() {
  if (!workspace_) workspace_ = std::make_unique<Workspace>(tree_, markers_);
  return *workspace_;
}

ModuleIndex& Code::modules() { return workspace().modules; }

PackageNames& Code::package_names() { return workspace().package_names; }

std::span<const File* const> Code::files_of(const Package* owner) {
  if (files_.empty()) {
    for (const File& file : tree_.files)
      if (file.package != nullptr || !tree_.is_complete() || is_within(file.path, tree_.site_packages))
        files_[file.package].push_back(&file);
  }
  return files_[owner];
}

const std::vector<const Module*>& Code::modules_of(const Package* owner) {
  const auto [known, is_new] = modules_.try_emplace(owner);
  std::vector<const Module*>& all = known->second;
  if (!is_new) return all;
  std::unordered_set<const Module*> found;
  for (const File* file : files_of(owner)) {
    if (!is_module_file(*file)) continue;
    for (const Module* module = modules().module_of(*file); module != nullptr && found.insert(module).second;
         module = module->parent)
      all.push_back(module);
  }
  std::ranges::sort(all, {}, [](const Module* module) { return std::tie(module->name, module->root); });
  return all;
}

void Code::read(std::span<const Module* const> modules) {
  std::vector<const File*> files;
  for (const Module* module : modules)
    if (module->source != nullptr) files.push_back(module->source);
  workspace().read_all(files, pool_);
}

// Only the steps of a module tell what it imports, so this goes in waves.
void Code::read_ahead(std::vector<const Module*> modules) {
  while (!modules.empty()) {
    std::vector<const File*> wave;
    for (const Module* module : std::exchange(modules, {})) {
      const size_t packages_first = wave.size();
      for (; module != nullptr && read_ahead_.insert(module).second; module = module->parent)
        if (module->source != nullptr && module->builds.empty())
          wave.insert(wave.begin() + static_cast<std::ptrdiff_t>(packages_first), module->source);
    }
    workspace().read_all(wave, pool_);
    for (const File* file : wave)
      for_each_step(steps_of(*file).steps, [&](const Step& step, bool /*is_guarded*/) {
        if (step.kind == Step::Kind::import && !read_ahead_.contains(step.module))
          modules.push_back(step.module);
      });
  }
}

const ScriptSteps& Code::steps_of(const File& file) { return workspace().steps_of(file); }

bool Code::is_called(const FunctionSteps& function) { return workspace().called.contains(function.at); }

const std::vector<const File*>& Code::files_opened() { return workspace().files_opened; }

const Strings& Code::names_opened() { return workspace().names_opened; }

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
