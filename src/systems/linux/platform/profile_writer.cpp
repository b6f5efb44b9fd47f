#include <fmt/ranges.h>
#include <unistd.h>

#include "systems/linux/platform/glibc_symbols.hpp"
#include "systems/linux/platform/hwcaps.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/json.hpp"
#include "wheelaudit/systems/linux/platform/profile.hpp"
#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

namespace {

bool is_runtime_library(const File& file, const Machine& machine) {
  const std::string& name = formats::elf_of(file)->soname;
  return machine.open(machine.traits.interpreter).file == &file || is_glibc_library(name) ||
         name == "libstdc++.so.6" || name == "libgcc_s.so.1";
}

// Each word is stored as the length that it shares with the one before, and the rest: C++ names shrink to a
// third.
std::string front_code(Strings words) {
  sort_unique(words);
  std::string text;
  std::string_view previous;
  for (const std::string& word : words) {
    const auto shared = static_cast<size_t>(std::ranges::mismatch(word, previous).in1 - word.begin());
    text += fmt::format("{}{}:{}", text.empty() ? "" : " ", shared, word.substr(shared));
    previous = word;
  }
  return text;
}

// A library that has a family's highest version has the lower ones.
Json highest_needs(const formats::ElfFacts& elf) {
  std::map<std::string, std::map<std::string, std::string>> by_library;
  for (const formats::VersionNeed& need : elf.version_needs) {
    if (need.weak) continue;
    const SymbolVersion version(need.version);
    std::string& highest = by_library[need.library][version.family];
    if (SymbolVersion(highest).number <= version.number) highest = need.version;
  }
  Json needs = Json::object();
  for (const auto& [library, families] : by_library)
    for (const auto& [family, version] : families) needs[library].push_back(version);
  return needs;
}

class Capture {
 public:
  explicit Capture(const Machine& machine)
      : machine_(machine), files_(static_cast<const analysis::FileSystem&>(*machine.files)) {}

  void add_folder(const std::string& given) {
    const std::string folder = normal_path(given);
    const std::string resolved = files_.resolve(folder);
    if (!resolved.empty() && resolved != folder) aliases_[folder] = resolved;
    if (!complete_.insert(resolved.empty() ? folder : resolved).second || resolved.empty()) return;
    try {
      for (const FolderEntry& entry : list_folder(files_.locate(resolved)))
        if (entry.type != FileType::folder && mentions(entry.name, ".so"))
          add_file(join_path(folder, entry.name));
    } catch (const Failure&) {
      complete_.erase(resolved);
    }
    for (const std::string& subfolder : subfolders_on_level(machine_.traits, 4))
      if (!files_.resolve(join_path(folder, subfolder)).empty()) add_folder(join_path(folder, subfolder));
  }

  void add_file(const std::string& path) {
    const analysis::Found found = files_.open(path);
    if (found.file == nullptr) {
      if (found.status == analysis::Found::Status::unknown)
        complete_.erase(files_.resolve(std::string(parent_of(path))));
      return;
    }
    const std::string folder = normal_path(parent_of(path));
    const std::string resolved = files_.resolve(folder);
    if (resolved != folder) aliases_[folder] = resolved;
    const auto [number, added] = numbers_.try_emplace(found.file, libraries_.size());
    names_[resolved][std::string(base_name(path))] = number->second;
    if (!added) return;
    libraries_.push_back(found.file);
    for (const std::string& private_folder : search_folders(*found.file))
      for (const std::string& needed : formats::elf_of(*found.file)->linked_names())
        add_file(join_path(private_folder, needed));
  }

  // The Python executable's DT_RPATH serves every extension, so its folders are taken whole.
  void add_python() {
    const File* python = files_.open(machine_.python.executable).file;
    if (python == nullptr) return;
    add_file(machine_.python.executable);
    for (const std::string& folder : search_folders(*python)) add_folder(folder);
  }

  // A preloaded library may define any symbol, so its own are kept.
  void add_preload(const std::string& name) {
    Strings paths{expanded(name)};
    if (!mentions(name, "/")) {
      for (const std::string& folder : machine_.library_path)
        paths.push_back(join_path(expanded(folder), name));
      for (const analysis::Place& place : machine_.default_places(name)) paths.push_back(place.path);
    }
    for (const std::string& path : paths) {
      if (!path.starts_with('/')) continue;
      add_file(path);
      preloaded_.insert(files_.open(path).file);
    }
  }

  // As Python's process would see it.
  std::string expanded(const std::string& entry) const {
    if (starts_at_origin(entry) && machine_.python.executable.empty()) return "";
    return expand_tokens(entry, parent_of(machine_.python.executable), machine_.traits).value_or(entry);
  }

  void write(Json& profile) const {
    std::map<std::string, Strings> cached;
    for (const auto& [name, paths] : machine_.cache)
      if (base_name(paths[0]) == name) cached[std::string(parent_of(paths[0]))].push_back(name);
    profile["cache"] = cached;
    profile["complete_folders"] = complete_;
    profile["folder_links"] = aliases_;
    profile["files"] = nlohmann::json(names_);
    profile["libraries"] = Json::array();
    for (const File* file : libraries_) profile["libraries"].push_back(describe(*file));
  }

 private:
  Strings search_folders(const File& file) const {
    Strings folders;
    if (!formats::is_native_elf(file)) return folders;
    for (const std::string& entry : split_any(formats::elf_of(file)->search_path().value_or(""), ":")) {
      const std::string folder = expand_tokens(entry, parent_of(file.path), machine_.traits).value_or("");
      if (folder.starts_with('/')) folders.push_back(folder);
    }
    return folders;
  }

  Json describe(const File& file) const {
    Json library{{"path", file.path}};
    if (!file.binary) return library;
    const formats::ElfFacts& elf = *formats::partial_elf_of(*file.binary);
    if (elf.architecture != machine_.traits.architecture) library["architecture"] = elf.architecture_name();
    if (!file.binary->fault.empty()) library["fault"] = file.binary->fault;
    library["needed"] = elf.needed;
    if (!elf.filters.empty()) library["filters"] = elf.filters;
    if (!elf.auxiliary_filters.empty()) library["auxiliary_filters"] = elf.auxiliary_filters;
    if (!machine_.traits.kernel.empty() && elf.kernel_needed > machine_.traits.kernel)
      library["kernel"] = elf.kernel_needed.text();
    if (!elf.soname.empty()) library["soname"] = elf.soname;
    if (elf.search_path()) library[elf.runpath ? "runpath" : "rpath"] = *elf.search_path();
    if (!elf.version_needs.empty()) library["needs"] = highest_needs(elf);
    if (!elf.version_definitions.empty()) library["defines"] = front_code(elf.version_definitions);
    if (formats::is_native_elf(file) && elf.architecture == machine_.traits.architecture &&
        (is_runtime_library(file, machine_) || preloaded_.contains(&file))) {
      InputFile input(files_.locate(file.path));
      formats::ElfFacts full;
      formats::read_elf(input, full);
      if (full.exports) library["symbols"] = symbols_by_version(full);
    }
    return library;
  }

  static Json symbols_by_version(const formats::ElfFacts& elf) {
    std::map<std::string, Strings> groups;
    for (const std::string& symbol : elf.exports->list()) {
      const std::string_view name = before(symbol, "@");
      std::string version = symbol.substr(name.size());
      // The first version serves an unversioned reference even when it is not the default.
      if (elf.version_definitions.size() > 1 && version == "@" + elf.version_definitions[1])
        version.insert(0, "@");
      groups[version].emplace_back(name);
    }
    Json symbols = Json::object();
    for (const auto& [version, names] : groups) symbols[version] = front_code(names);
    return symbols;
  }

  const Machine& machine_;
  const analysis::FileSystem& files_;
  std::set<std::string> complete_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, std::map<std::string, size_t>> names_;
  std::map<const File*, size_t> numbers_;
  std::vector<const File*> libraries_;
  std::set<const File*> preloaded_;
};

Json describe_python(const python::PythonInstallation& python) {
  if (python.version.empty()) return nullptr;
  const Strings refused = transformed(python.refused_glibcs, [](const Version& each) { return each.text(); });
  return {{"executable", python.executable},
          {"implementation", python.implementation},
          {"version", python.version.text()},
          {"free_threaded", python.free_threaded},
          {"release", text_or_null(python.release.text())},
          {"abi", text_or_null(python.abi)},
          {"refused_manylinux", refused}};
}

Json describe_machine(const Machine& machine) {
  const LoaderTraits& traits = machine.traits;
  Strings flags;
  for (const Behaviour& behaviour : behaviours())
    if (traits.*behaviour.flag) flags.emplace_back(behaviour.name);
  Json gpus = Json::array();
  for (const formats::GpuCard& card : machine.gpus)
    gpus.push_back({{"name", text_or_null(card.name)}, {"target", card.target}});

  return {{"schema", profile_schema},
          {"kind", "host-profile"},
          {"tool", {{"name", "wheelaudit"}, {"version", WHEELAUDIT_VERSION}}},
          {"name", machine.name},
          {"system", text_or_null(machine.os.title)},
          {"package_manager", text_or_null(machine.os.package_manager)},
          {"architecture", traits.architecture->name},
          {"libc", {{"family", name_of(traits.libc)}, {"version", traits.version.text()}}},
          {"loader",
           {{"path", traits.interpreter},
            {"behaviours", flags},
            {"lib_token", traits.lib_token},
            {"platform_token", traits.platform_token},
            {"subfolders", traits.subfolders},
            {"kernel", text_or_null(traits.kernel.text())}}},
          {"page_size", traits.page_size},
          {"cpu_level", traits.isa_level},
          {"cpu_extensions", machine.cpu.is_known() ? Json(machine.cpu.has.names()) : Json()},
          {"fips", machine.is_in_fips_mode},
          {"python", describe_python(machine.python)},
          {"gpus", gpus},
          {"driver", text_or_null(driver_text(machine.gpu_driver))},
          {"library_path", machine.library_path},
          {"preloads", machine.preloads},
          {"default_folders", machine.default_folders}};
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 && name[0] != '\0'
             ? std::string(before(name.data(), "."))
             : "host";
}

}  // namespace

std::string fingerprint_of(const Machine& machine) {
  return dump_json(describe_machine(machine)) + fmt::format("{} {} {} {}", machine.cpu.name,
                                                            machine.cpu.is_intel, machine.cache,
                                                            machine.tuned_builds);
}

std::string capture_profile(MachineRequest request, const std::string& name) {
  request.depth = formats::ElfDepth::without_symbols;
  const std::unique_ptr<Machine> machine = inspect_machine(request);
  if (!name.empty() || real_path(request.root) == "/") machine->name = name.empty() ? host_name() : name;

  Capture capture(*machine);
  capture.add_file(machine->traits.interpreter);
  capture.add_file(
      LoaderTraits::of_release(machine->traits.libc, {}, *machine->traits.architecture, false).interpreter);
  for (const std::string& entry : machine->library_path) {
    const std::string folder = capture.expanded(entry);
    if (folder.empty()) continue;
    capture.add_folder(folder);
    if (const std::string twin = twin_folder(folder); !twin.empty()) capture.add_folder(twin);
  }
  for (const std::string& folder : machine->default_folders) capture.add_folder(folder);
  for (const auto& [library, paths] : machine->cache) capture.add_file(paths[0]);
  capture.add_python();
  for (const std::string& preload : machine->preloads) capture.add_preload(preload);

  Json profile = describe_machine(*machine);
  capture.write(profile);
  // One line a field keeps the head readable and the file small.
  Strings lines;
  for (const auto& [key, value] : profile.items())
    lines.push_back(fmt::format("  \"{}\": {}", key, dump_json(value)));
  return "{\n" + join(lines, ",\n") + "\n}\n";
}

}  // namespace wheelaudit::systems
