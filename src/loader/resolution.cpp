#include "wheelaudit/loader/resolution.hpp"

#include "wheelaudit/loader/binding.hpp"
#include "wheelaudit/loader/mapping.hpp"
#include "wheelaudit/loader/search.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/wheel/module_name.hpp"

namespace wheelaudit {

namespace {

// A process, and the libraries that it has mapped so far.
class Process {
 public:
  Process(const Scene& scene, const Platform& platform)
      : scene_(scene), platform_(platform), musl_(platform.traits.libc == Libc::musl) {}

  void start(const File& executable, bool travels) {
    add({&executable, executable.path, -1, travels}, Use::run);
    const std::string& interpreter = executable.elf()->interpreter;
    if (interpreter.empty()) return;
    const bool own = travels && is_within(interpreter, scene_.tree().root) && scene_.tree().is_on_disk();
    const Found found = own                            ? scene_.open(interpreter)
                        : interpreter.starts_with('/') ? platform_.open(interpreter)
                                                       : Found();
    const File* loader = found.file;
    // Only a machine can have a loader in an unusual place.
    const bool may_exist =
        found.status == Found::Status::unknown && platform_.kind != Platform::Kind::distribution;
    if (loader == nullptr) load.interpreter_found = may_exist ? Answer::unknown : Answer::no;
    if (loader == nullptr || loader->elf() == nullptr)
      loader = platform_.open(platform_.traits.interpreter).file;
    if (loader != nullptr) loader_ = add({loader, interpreter, 0}, Use::start_up);
    map_dependencies(0, Use::start_up);
  }

  void dlopen(const File& library) {
    load.first = load.objects.size();
    load.missing_libraries.clear();
    load.interpreter_found = Answer::yes;
    map_dependencies(add({&library, library.path, 0, true}, Use::dlopen), Use::dlopen);
  }

  Load load;
  LoadedNames names;

 private:
  int add(Object object, Use use) {
    const auto index = static_cast<int>(load.objects.size());
    object.refusals = refusals_for(*object.file, platform_.traits, use);
    by_file_.emplace(object.file, index);
    if (!musl_) {
      names.emplace(object.path, index);
      if (const ElfFacts* elf = object.file->elf(); elf != nullptr && !elf->soname.empty())
        names.emplace(elf->soname, index);
    }
    load.objects.push_back(std::move(object));
    return index;
  }

  // Breadth first: the list grows while it is walked.
  void map_dependencies(int first, Use use) {
    for (int index = first; std::cmp_less(index, load.objects.size()); ++index) {
      const ElfFacts* elf = load.at(index).file->elf();
      if (elf == nullptr) continue;
      std::vector<Dependency> dependencies;
      for (const std::string& name : elf->needed) dependencies.push_back(map_library(index, name, use));
      if (!musl_)
        for (const std::string& name : elf->filters) dependencies.push_back(map_library(index, name, use));
      load.objects[static_cast<size_t>(index)].dependencies = std::move(dependencies);
    }
  }

  Dependency map_library(int requester, const std::string& name, Use use) {
    if (musl_ && loader_ >= 0 && is_loader_name(name, Libc::musl)) return {name, loader_, Via::loaded};
    // Rivals matter only where a copy that travels and one that does not could both be reached.
    const bool contested = !scene_.named(name).empty();
    if (const auto loaded = names.find(name); loaded != names.end()) {
      Dependency dependency{name, loaded->second, Via::loaded};
      if (contested && !load.at(loaded->second).travels)
        add_rivals(dependency, search_library(scene_, platform_, load, requester, name, true));
      return dependency;
    }
    if (given_up_.contains(name)) return {name};

    SearchResult found =
        search_library(scene_, platform_, load, requester, name, !platform_.library_path.empty());
    if (found.candidates.empty()) return give_up(std::move(found.missing), name, use);
    if (contested && !found.travels) found = search_library(scene_, platform_, load, requester, name, true);
    const Candidate& winner = found.candidates.front();
    Dependency dependency{name, add_once({winner.file, winner.place.path, requester, found.travels}, use),
                          winner.place.via};
    if (!mentions(name, "$")) names.emplace(name, dependency.object);
    add_rivals(dependency, found);
    return dependency;
  }

  Dependency give_up(MissingLibrary missing, const std::string& name, Use use) {
    const Object& requester = load.at(missing.requester);
    missing.stand_in = requester.travels ? scene_.meant_by(*requester.file, base_name(name)) : nullptr;
    Dependency dependency{name};
    if (missing.stand_in != nullptr) {
      dependency = {name, add_once({missing.stand_in, missing.stand_in->path, missing.requester, true}, use),
                    Via::stand_in};
      names.emplace(name, dependency.object);
    }
    given_up_.insert(name);
    load.missing_libraries.push_back(std::move(missing));
    return dependency;
  }

  int add_once(Object object, Use use) {
    const auto known = by_file_.find(object.file);
    return known != by_file_.end() ? known->second : add(std::move(object), use);
  }

  void add_rivals(Dependency& dependency, const SearchResult& found) const {
    for (const Candidate& candidate : found.candidates)
      if (candidate.file != load.at(dependency.object).file && candidate.file->is_native())
        dependency.lost.push_back(candidate);
  }

  const Scene& scene_;
  const Platform& platform_;
  bool musl_;
  int loader_ = -1;
  std::unordered_map<const File*, int> by_file_;
  std::unordered_set<std::string_view> given_up_;
};

class NoExports final : public Exports {
 public:
  Answer defines(const SymbolRequest& /*request*/) const override { return Answer::no; }
  Answer defines_version(std::string_view /*version*/) const override { return Answer::no; }
  Version highest(std::string_view /*family*/) const override { return {}; }
};

// What every CPython links, for a platform whose own Python is not known.
const File& typical_python() {
  static const File python = [] {
    auto binary = std::make_shared<Binary>();
    binary->elf = {.interpreter = "ld.so",
                   .needed = {"libpthread.so.0", "libdl.so.2", "libutil.so.1", "libm.so.6", "libc.so.6"},
                   .exports = std::make_shared<NoExports>()};
    return File{.member = "python", .path = "python", .binary = binary, .origin = File::Origin::promise};
  }();
  return python;
}

Process start_python(const Scene& scene, const Platform& platform) {
  const Tree& tree = scene.tree();
  const auto usable = [&](const File* file) {
    return file != nullptr && file->is_native() &&
           file->elf()->architecture == platform.traits.architecture &&
           file->elf()->libc() == platform.traits.libc && !file->elf()->interpreter.empty();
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
                                                                            : typical_python();
  process.start(python, python.origin == File::Origin::input);
  return process;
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
      (suits(*file->elf()) ? files : resolution_.foreign).push_back(file);
      for (const std::string& name : file->elf()->needed)
        if (name != file->elf()->soname && suits(*file->elf())) needed.insert(base_name(name));
    }
    const auto is_needed = [&](const File* file) {
      return needed.contains(file->name()) || needed.contains(file->elf()->soname);
    };
    for (const File* file : files) {
      const bool imported =
          is_extension_module(*file) && (!is_needed(file) || !file->elf()->module_entry_points.empty());
      if (imported || (file->elf()->is_program() && !is_needed(file)))
        load(*file, imported ? Role::extension : Role::program);
    }
    for (const File* file : files)
      if (!reached_.contains(file) && !is_needed(file)) load(*file, Role::library);
    // What is left is a second copy, or part of a cycle.
    for (const File* file : files)
      if (!reached_.contains(file))
        load(*file, reached_sonames_.contains(file->elf()->soname) || reached_sonames_.contains(file->name())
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
             const ElfFacts* elf = object.file->elf();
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
