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
  const File* installed = tree.kind != InputKind::wheel || platform.python.executable.empty()
                              ? nullptr
                              : platform.open(platform.python.executable).file;
  const File& python = usable(own) ? *own : usable(installed) ? *installed : promised_python(platform.traits);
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

class LinuxLoader final : public Loader {
 public:
  LinuxLoader(const Surroundings& surroundings, const LinuxPlatform& platform, Binding binding)
      : surroundings_(surroundings), platform_(platform), binding_(binding), binder_(platform) {}

  const Load& load(const File& entry, Role role, std::span<const Preload> earlier) override {
    Process process = role == Role::program ? Process(surroundings_, platform_) : python();
    process.load.role = role;
    for (const Preload& preload : earlier) process.dlopen(*preload.file, preload.is_global);
    if (role == Role::program)
      process.start(entry, true);
    else
      process.dlopen(entry);
    if (role != Role::program && role != Role::extension) allow_level_of_folder(process.load);
    if (binding_ == Binding::symbols)
      binder_.bind(process.load, process.names, role == Role::extension && is_for_this_python(entry));
    process.load.sum_up();
    return loads_->emplace_back(std::move(process.load));
  }

  Found find(const std::string& name) override {
    const Process& process = python();
    if (const auto loaded = process.names.find(name); loaded != process.names.end())
      return {Found::Status::file, process.load.at(loaded->second).file};
    if (name.starts_with(surroundings_.tree().root + "/")) return surroundings_.open(name);
    const SearchResult found = search_library(surroundings_, platform_, process.load, 0, name, false);
    if (!found.candidates.empty()) return {Found::Status::file, found.candidates[0].file};
    const bool is_relative = mentions(name, "/") && !name.starts_with('/');
    return {found.missing.uncertain || is_relative ? Found::Status::unknown : Found::Status::absent};
  }

  bool has_symbol_for(const Load& needy, const Load& other) const override {
    return std::ranges::any_of(
        static_cast<const LinuxLoad&>(needy).missing_symbols, [&](const MissingSymbol& missing) {
          const SymbolRequest request(missing.import->name, "", platform_.traits.libc);
          return std::ranges::any_of(std::span(other.scope).subspan(other.first_in_scope), [&](int index) {
            const ElfFacts* elf = elf_of(*other.at(index).file);
            return elf != nullptr && elf->exports && elf->exports->defines(request) == Answer::yes;
          });
        });
  }

  std::unique_ptr<LoadGraph> graph_of(const Loads& loads) const override { return linux_graph_of(loads); }

  std::unique_ptr<LinuxLoadGraph> linux_graph_of(const Loads& loads) const {
    auto graph = std::make_unique<LinuxLoadGraph>();
    graph->storage = loads_;
    for (const Load* load : loads) {
      graph->loads.emplace_back(*load);
      graph->linux_loads.emplace_back(static_cast<const LinuxLoad&>(*load));
    }
    return graph;
  }

 private:
  const Process& python() {
    if (!python_) python_.emplace(start_python(surroundings_, platform_));
    return *python_;
  }

  // Only in an environment is it certain which interpreter imports a module.
  bool is_for_this_python(const File& module) const {
    const Tree& tree = surroundings_.tree();
    const bool is_imported = ModuleName(module.path).is_tagged()
                                 ? environment_imports(tree, module) == Answer::yes
                                 : tree.kind == InputKind::environment;
    return is_within(module.path, tree.site_packages) && is_imported &&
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
  std::shared_ptr<std::deque<LinuxLoad>> loads_ = std::make_shared<std::deque<LinuxLoad>>();
};

}  // namespace

std::unique_ptr<LinuxLoadGraph> resolve(const Surroundings& surroundings, const LinuxPlatform& platform,
                                        const NativeEntryPoints& entry_points, Binding binding) {
  LinuxLoader loader(surroundings, platform, binding);
  return loader.linux_graph_of(load_each(entry_points, loader));
}

std::unique_ptr<Loader> make_linux_loader(const Surroundings& surroundings, const LinuxPlatform& platform,
                                          Binding binding) {
  return std::make_unique<LinuxLoader>(surroundings, platform, binding);
}

}  // namespace wheelaudit
