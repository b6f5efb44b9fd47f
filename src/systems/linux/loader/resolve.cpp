#include "wheelaudit/systems/linux/loader/resolve.hpp"

#include "systems/linux/loader/binding.hpp"
#include "systems/linux/loader/process.hpp"
#include "systems/linux/loader/unseen.hpp"
#include "systems/linux/platform/hwcaps.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::systems {

namespace {

const File& python_for(const analysis::Installation& installation, const LinuxPlatform& platform) {
  const Tree& tree = installation.tree();
  const auto usable = [&](const File* file) {
    return file != nullptr && formats::is_native_elf(*file) &&
           formats::elf_of(*file)->architecture == platform.traits.architecture &&
           formats::elf_of(*file)->libc() == platform.traits.libc &&
           !formats::elf_of(*file)->interpreter.empty();
  };
  const File* own =
      tree.is_complete() && tree.is_on_disk() ? installation.open(tree.root + "/bin/python").file : nullptr;
  if (own != nullptr && own->origin != File::Origin::input) own = platform.open(own->path).file;
  const File* installed = tree.is_on_disk() || platform.python.executable.empty()
                              ? nullptr
                              : platform.open(platform.python.executable).file;
  return usable(own) ? *own : usable(installed) ? *installed : promised_python(platform.traits);
}

// The loader picks a build under glibc-hwcaps only on a CPU that has the folder's level.
void allow_level_of_folder(LinuxLoad& load) {
  const int level = level_of_folder(load.entry().path);
  for (size_t index = 0; index < load.objects.size(); ++index)
    std::erase_if(load.refusals[index], [&](const Refusal& refusal) {
      return refusal.cause == Refusal::Cause::isa_level &&
             formats::elf_of(*load.objects[index].file)->isa_level <= level;
    });
}

enum class Binding : std::uint8_t { libraries_only, symbols };

class LinuxLoader final : public analysis::Loader {
 public:
  LinuxLoader(const analysis::Installation& installation, const LinuxPlatform& platform, Binding binding)
      : installation_(installation),
        platform_(platform),
        binding_(binding),
        store_(std::make_shared<analysis::LoadStore>(installation)),
        searcher_(installation, platform, *store_),
        binder_(platform, *store_) {}

  const analysis::Load& load(const File& entry, analysis::Role role,
                             std::span<const analysis::Preload> earlier,
                             analysis::OwnFolder /*own_folder*/) override {
    Process process = role == analysis::Role::program ? new_process() : python();
    process.load.role = role;
    for (const analysis::Preload& preload : earlier) process.dlopen(*preload.file, preload.is_global);
    if (role == analysis::Role::program)
      process.start(entry, true);
    else
      process.dlopen(entry);
    if (role != analysis::Role::program && role != analysis::Role::extension)
      allow_level_of_folder(process.load);
    if (binding_ == Binding::symbols)
      binder_.bind(process.load, process.names,
                   role == analysis::Role::extension && is_for_this_python(entry));
    process.load.sum_up();
    return store_->keep_load(std::move(process.load));
  }

  analysis::Found find(const std::string& name) override {
    const Process& process = python();
    if (const auto* loaded = find_in(process.names, name))
      return {analysis::Found::Status::file, process.load.at(*loaded).file};
    if (name.starts_with(installation_.tree().root + "/")) return installation_.open(name);
    const SearchResult found = searcher_.search(process.load, 0, name, false);
    if (!found.candidates.empty()) return {analysis::Found::Status::file, found.candidates[0].file};
    const bool is_relative = mentions(name, "/") && !name.starts_with('/');
    return {found.missing.uncertain || is_relative ? analysis::Found::Status::unknown
                                                   : analysis::Found::Status::absent};
  }

  bool has_symbol_for(const analysis::Load& needy, const analysis::Load& other) const override {
    return std::ranges::any_of(
        static_cast<const LinuxLoad&>(needy).missing_symbols, [&](const MissingSymbol& missing) {
          const formats::SymbolRequest request(missing.import->name, "", platform_.traits.libc);
          return std::ranges::any_of(std::span(other.scope).subspan(other.first_in_scope), [&](int index) {
            const formats::ElfFacts* elf = formats::elf_of(*other.at(index).file);
            return elf != nullptr && elf->exports && elf->exports->defines(request) == Answer::yes;
          });
        });
  }

  bool may_have_symbols_for(const analysis::Load& needy, const Strings& libraries) const override {
    const auto& load = static_cast<const LinuxLoad&>(needy);
    return std::ranges::all_of(load.missing_symbols, [&](const MissingSymbol& missing) {
      return std::ranges::any_of(libraries, [&](const std::string& library) {
        return may_supply(library, load, *missing.import, platform_.traits);
      });
    });
  }

  std::unique_ptr<analysis::LoadGraph> graph_of(const analysis::Loads& loads) const override {
    return linux_graph_of(loads);
  }

  std::unique_ptr<LinuxLoadGraph> linux_graph_of(const analysis::Loads& loads) const {
    auto graph = std::make_unique<LinuxLoadGraph>();
    graph->store = store_;
    for (const analysis::Load* load : loads) {
      graph->loads.emplace_back(*load);
      graph->linux_loads.emplace_back(static_cast<const LinuxLoad&>(*load));
    }
    return graph;
  }

 private:
  Process new_process() { return {installation_, platform_, searcher_, *store_}; }

  const Process& python() {
    if (python_) return *python_;
    const File& program = python_for(installation_, platform_);
    python_.emplace(new_process()).start(program, program.origin == File::Origin::input);
    return *python_;
  }

  // Only in an environment is it certain which interpreter imports a module.
  bool is_for_this_python(const File& module) const {
    const Tree& tree = installation_.tree();
    const bool is_imported = python::ModuleName(module.path).is_tagged()
                                 ? python::environment_imports(tree, module) == Answer::yes
                                 : tree.kind == InputKind::environment;
    return tree.is_in_site_folder(module.path) && is_imported &&
           std::ranges::any_of(python_->load.objects, [](const analysis::LoadedObject& object) {
             const formats::ElfFacts* elf = formats::elf_of(*object.file);
             return elf != nullptr && elf->defines("Py_Initialize");
           });
  }

  const analysis::Installation& installation_;
  const LinuxPlatform& platform_;
  Binding binding_;
  std::shared_ptr<analysis::LoadStore> store_;
  Searcher searcher_;
  Binder binder_;
  std::optional<Process> python_;
};

}  // namespace

std::unique_ptr<LinuxLoadGraph> resolve(const analysis::Installation& installation,
                                        const LinuxPlatform& platform,
                                        const analysis::NativeEntryPoints& entry_points) {
  LinuxLoader loader(installation, platform, Binding::libraries_only);
  return loader.linux_graph_of(analysis::load_each(entry_points, loader));
}

std::unique_ptr<analysis::Loader> make_linux_loader(const analysis::Installation& installation,
                                                    const LinuxPlatform& platform) {
  return std::make_unique<LinuxLoader>(installation, platform, Binding::symbols);
}

}  // namespace wheelaudit::systems
