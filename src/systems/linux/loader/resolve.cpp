#include "wheelaudit/systems/linux/loader/resolve.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/systems/linux/loader/binding.hpp"
#include "wheelaudit/systems/linux/loader/process.hpp"
#include "wheelaudit/systems/linux/platform/hwcaps.hpp"

namespace wheelaudit {

namespace {

Process start_python(const Surroundings& surroundings, const LinuxPlatform& platform) {
  const Tree& tree = surroundings.tree();
  const auto usable = [&](const File* file) {
    return file != nullptr && is_native_elf(*file) &&
           elf_of(*file)->architecture == platform.traits.architecture &&
           elf_of(*file)->libc() == platform.traits.libc && !elf_of(*file)->interpreter.empty();
  };
  Process process(surroundings, platform);
  const File* own =
      tree.kind == InputKind::environment ? surroundings.open(tree.root + "/bin/python").file : nullptr;
  if (own != nullptr && own->origin != File::Origin::input) own = platform.open(own->path).file;
  const File* installed = tree.kind == InputKind::environment || platform.python.executable.empty()
                              ? nullptr
                              : platform.open(platform.python.executable).file;
  const File& python = usable(own) ? *own
                       : usable(installed) && tree.kind == InputKind::wheel
                           ? *installed
                           : promised_python(platform.traits);
  process.start(python, python.origin == File::Origin::input);
  return process;
}

// The loader picks a build under glibc-hwcaps only on a CPU that has the folder's level.
void allow_level_of_folder(LinuxLoad& load) {
  const int level = level_of_folder(load.entry().path);
  for (size_t index = 0; index < load.objects.size(); ++index)
    std::erase_if(load.refusals[index], [&](const Refusal& refusal) {
      return refusal.cause == Refusal::Cause::isa_level &&
             elf_of(*load.objects[index].file)->isa_level <= level;
    });
}

class Resolver {
 public:
  Resolver(const Surroundings& surroundings, const LinuxPlatform& platform, Binding binding)
      : surroundings_(surroundings), platform_(platform), binding_(binding), binder_(platform) {}

  LinuxLoad load(const File& entry, Role role) {
    if (role != Role::program && !python_) python_.emplace(start_python(surroundings_, platform_));
    Process process = role == Role::program ? Process(surroundings_, platform_) : *python_;
    process.load.role = role;
    if (role == Role::program)
      process.start(entry, true);
    else
      process.dlopen(entry);
    if (role != Role::program && role != Role::extension) allow_level_of_folder(process.load);
    if (binding_ == Binding::symbols)
      binder_.bind(process.load, process.names, role == Role::extension && is_for_this_python(entry));
    process.load.succeeds = process.load.work_out_success();
    return std::move(process.load);
  }

 private:
  // Only in an environment is it certain which interpreter imports a module.
  bool is_for_this_python(const File& module) const {
    const Tree& tree = surroundings_.tree();
    return is_within(module.path, tree.site_packages) && environment_imports(tree, module) == Answer::yes &&
           std::ranges::any_of(python_->load.objects, [](const LoadedObject& object) {
             const ElfFacts* elf = elf_of(*object.file);
             return elf != nullptr && elf->exports &&
                    elf->exports->defines(SymbolRequest("Py_Initialize")) == Answer::yes;
           });
  }

  const Surroundings& surroundings_;
  const LinuxPlatform& platform_;
  Binding binding_;
  Binder binder_;
  std::optional<Process> python_;
};

}  // namespace

std::unique_ptr<LinuxLoadGraph> resolve(const Surroundings& surroundings, const LinuxPlatform& platform,
                                        const NativeEntryPoints& entry_points, Binding binding) {
  auto graph = std::make_unique<LinuxLoadGraph>();
  Resolver resolver(surroundings, platform, binding);
  load_each(entry_points, *graph, [&](const File& entry, Role role) -> const Load& {
    return graph->linux_loads.emplace_back(resolver.load(entry, role));
  });
  return graph;
}

}  // namespace wheelaudit
