
#include "wheelaudit/loader/resolution.hpp"

#include "wheelaudit/loader/binding.hpp"
#include "wheelaudit/loader/mapping.hpp"
#include "wheelaudit/loader/process.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/hwcaps.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit {

namespace {

File python_linking(Strings libraries) {
  ElfFacts elf;
  elf.interpreter = "ld.so";
  elf.needed = std::move(libraries);
  return {.member = "python",
          .path = "python",
          .binary = make_elf_binary(std::move(elf)),
          .origin = File::Origin::promise};
}

// What every CPython links, for a platform whose own Python is not known.
const File& typical_python(const LoaderTraits& traits) {
  static const File usual =
      python_linking({"libpthread.so.0", "libdl.so.2", "libutil.so.1", "libm.so.6", "libc.so.6"});
  static const File with_librt = python_linking(
      {"libpthread.so.0", "libdl.so.2", "libutil.so.1", "librt.so.1", "libm.so.6", "libc.so.6"});
  return traits.libc == Libc::glibc && traits.version < python_links_librt_until ? with_librt : usual;
}

Process start_python(const Scene& scene, const Platform& platform) {
  const Tree& tree = scene.tree();
  const auto usable = [&](const File* file) {
    return file != nullptr && file->is_native() &&
           elf_of(*file)->architecture == platform.traits.architecture &&
           elf_of(*file)->libc() == platform.traits.libc && !elf_of(*file)->interpreter.empty();
  };
  Process process(scene, platform);
  const File* own =
      tree.kind == InputKind::environment ? scene.open(tree.root + "/bin/python").file : nullptr;
  if (own != nullptr && own->origin != File::Origin::input) own = platform.open(own->path).file;
  const File* platforms = tree.kind == InputKind::environment || platform.python.executable.empty()
                              ? nullptr
                              : platform.open(platform.python.executable).file;
  const File& python = usable(own)                                          ? *own
                       : usable(platforms) && tree.kind == InputKind::wheel ? *platforms
                                                                            : typical_python(platform.traits);
  process.start(python, python.origin == File::Origin::input);
  return process;
}

// The loader picks a build under glibc-hwcaps only on a CPU that has the folder's level.
void allow_level_of_folder(Load& load) {
  const int level = level_of_folder(load.entry().path);
  for (Object& object : load.objects)
    std::erase_if(object.refusals, [&](const Refusal& refusal) {
      return refusal.cause == Refusal::Cause::isa_level && elf_of(*object.file)->isa_level <= level;
    });
}

class Resolver {
 public:
  Resolver(const Scene& scene, const Platform& platform, Binding binding)
      : scene_(scene), platform_(platform), binding_(binding), binder_(platform) {}

  Resolution run() {
    std::vector<const File*> files;
    std::unordered_set<std::string_view> needed;
    for (const File* file : scene_.tree().binaries) {
      if (!file->is_native()) continue;
      (suits(*elf_of(*file)) ? files : resolution_.foreign).push_back(file);
      for (const std::string& name : elf_of(*file)->needed)
        if (name != elf_of(*file)->soname && suits(*elf_of(*file))) needed.insert(base_name(name));
    }
    const auto is_needed = [&](const File* file) {
      return needed.contains(file->name()) || needed.contains(elf_of(*file)->soname);
    };
    for (const File* file : files) {
      const bool imported =
          is_extension_module(*file) && (!is_needed(file) || !elf_of(*file)->module_entry_points.empty());
      if (imported || (elf_of(*file)->is_program() && !is_needed(file)))
        load(*file, imported ? Role::extension : Role::program);
    }
    for (const File* file : files)
      if (!reached_.contains(file) && !is_needed(file)) load(*file, Role::library);
    // What is left is a second copy, or part of a cycle.
    for (const File* file : files)
      if (!reached_.contains(file))
        load(*file,
             reached_sonames_.contains(elf_of(*file)->soname) || reached_sonames_.contains(file->name())
                 ? Role::copy
                 : Role::library);
    return std::move(resolution_);
  }

 private:
  bool suits(const ElfFacts& elf) const {
    const bool any_libc = elf.libc() == Libc::none;
    return suits_architecture(elf, *platform_.traits.architecture) &&
           (any_libc || elf.libc() == platform_.traits.libc);
  }

  // Only in an environment is it certain which interpreter imports a module.
  bool is_for_this_python(const File& module) const {
    const Tree& tree = scene_.tree();
    return is_within(module.path, tree.site_packages) && environment_imports(tree, module) == Answer::yes &&
           std::ranges::any_of(python_->load.objects, [](const Object& object) {
             const ElfFacts* elf = elf_of(*object.file);
             return elf != nullptr && elf->exports &&
                    elf->exports->defines(SymbolRequest("Py_Initialize")) == Answer::yes;
           });
  }

  void load(const File& entry, Role role) {
    if (role != Role::program && !python_) python_.emplace(start_python(scene_, platform_));
    Process process = role == Role::program ? Process(scene_, platform_) : *python_;
    process.load.role = role;
    if (role == Role::program)
      process.start(entry, true);
    else
      process.dlopen(entry);
    if (role != Role::program && role != Role::extension) allow_level_of_folder(process.load);
    if (binding_ == Binding::symbols)
      binder_.bind(process.load, process.names, role == Role::extension && is_for_this_python(entry));
    for (const Object& object : process.load.added()) {
      reached_.insert(object.file);
      for (const Dependency& dependency : object.dependencies) reached_sonames_.insert(dependency.name);
    }
    resolution_.loads.push_back(std::move(process.load));
  }

  const Scene& scene_;
  const Platform& platform_;
  Binding binding_;
  Binder binder_;
  std::optional<Process> python_;
  std::unordered_set<const File*> reached_;
  std::unordered_set<std::string_view> reached_sonames_;
  Resolution resolution_;
};

}  // namespace

Resolution resolve(const Scene& scene, const Platform& platform, Binding binding) {
  return Resolver(scene, platform, binding).run();
}

}  // namespace wheelaudit
