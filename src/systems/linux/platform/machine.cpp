#include "wheelaudit/systems/linux/platform/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "systems/linux/platform/hwcaps.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/analysis/platform/gpus.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/programs.hpp"
#include "wheelaudit/python/standard_modules.hpp"
#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

namespace {

const File* find_loader(const analysis::FileSystem& files, std::string& path) {
  // Several may be installed. The one that the system's own programs name is the system's.
  Strings paths;
  for (const char* program : {"/usr/bin/env", "/bin/sh"})
    if (const File* file = files.open(program).file; file != nullptr && formats::is_native_elf(*file))
      paths.push_back(formats::elf_of(*file)->interpreter);
  for (const Libc libc : {Libc::glibc, Libc::musl}) {
    for (const Architecture& architecture : architectures()) {
      const std::string usual = LoaderTraits::of_release(libc, {}, architecture, false).interpreter;
      paths.push_back(usual);
      for (const char* folder : {"/lib64", "/lib", "/usr/lib64", "/usr/lib"})
        paths.push_back(join_path(folder, base_name(usual)));
    }
  }
  for (const std::string& each : paths) {
    if (const File* file = files.open(each).file; file != nullptr && formats::is_native_elf(*file)) {
      path = each;
      return file;
    }
  }
  return nullptr;
}

// glibc's loader holds its built-in folders as strings that end in a slash.
Strings built_in_folders(std::string_view loader) {
  Strings folders;
  for (const std::string_view text : split(loader, '\0')) {
    const size_t start = text.find('/');
    if (start != 0 || !text.ends_with('/') || !mentions(text, "/lib") || mentions(text, " ") ||
        mentions(text, "hwcaps"))
      continue;
    add_unique(folders, normal_path(text));
  }
  return folders;
}

// The list lies beside the loader's folder. If it exists, it replaces the usual folders, even when empty.
Strings musl_folders(const analysis::FileSystem& files, const std::string& loader) {
  const std::string_view name = base_name(loader);
  const std::string list =
      join_path(parent_of(parent_of(loader)), fmt::format("etc/{}.path", name.substr(0, name.find(".so"))));
  return files.resolve(list).empty() ? Strings{"/lib", "/usr/local/lib", "/usr/lib"}
                                     : split_any(files.read(list), ":\n");
}

Version musl_version(std::string_view loader) {
  for (const std::string_view text : split(loader, '\0'))
    if (text.starts_with("1.") && split(text, '.').size() == 3 && !Version::parse(text).empty())
      return Version::parse(text);
  return {};
}

Version glibc_version(const analysis::FileSystem& files, const Strings& folders,
                      const Architecture* architecture) {
  constexpr std::string_view banner = "release version ";
  for (const std::string& folder : folders) {
    const File* libc = files.open(folder + "/libc.so.6").file;
    if (libc == nullptr || !formats::is_native_elf(*libc) ||
        formats::elf_of(*libc)->architecture != architecture)
      continue;
    const std::string content = files.read(libc->path);
    const size_t at = content.find(banner);
    const Strings parts =
        at == std::string::npos ? Strings() : split_any(content.substr(at + banner.size(), 8), ".,\n ");
    const Version stated = parts.size() >= 2 ? Version::parse(parts[0] + "." + parts[1]) : Version();
    return stated.empty() ? formats::highest_in_family(formats::elf_of(*libc)->version_definitions, "GLIBC")
                          : stated;
  }
  return {};
}

void describe_kernel(LoaderTraits& traits) {
  utsname system{};
  if (uname(&system) != 0 || find_architecture(system.machine) != traits.architecture) return;
  traits.page_size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  if (reads_abi_notes(traits)) traits.kernel = Version::parse(before(system.release, "-+_"));
}

void read_cache(const std::string& content, Machine& machine) {
  const LoaderTraits& traits = machine.traits;
  machine.cache = parse_ld_cache(as_bytes(content), *traits.architecture, traits.subfolders);
  if (machine.cpu.is_known() || !long_text_mentions(content, "/glibc-hwcaps/")) return;
  for (int level = 2; level <= 4; ++level)
    for (const auto& [name, paths] :
         parse_ld_cache(as_bytes(content), *traits.architecture, subfolders_on_level(traits, level)))
      if (level_of_folder(paths[0]) > 1) machine.tuned_builds[level][name] = paths[0];
}

void describe_loader(const analysis::FileSystem& files, const std::string& root, std::span<const Cpu> cpus,
                     Machine& machine) {
  std::string path;
  const File* loader = find_loader(files, path);
  if (loader == nullptr) throw Failure(root + ": found no glibc or musl loader there");
  const Architecture& architecture = *formats::elf_of(*loader)->architecture;
  const std::string content = files.read(path);
  const Libc libc = base_name(path).starts_with("ld-musl") ? Libc::musl : Libc::glibc;

  Strings& folders = machine.default_folders;
  folders = libc == Libc::musl ? musl_folders(files, path) : built_in_folders(content);
  // A prefix that was copied elsewhere no longer has the folders that its loader names.
  if (libc == Libc::glibc && glibc_version(files, folders, &architecture).empty()) {
    const std::string own(parent_of(loader->path));
    folders = {own, "/usr" + own};
  }
  const Version version =
      libc == Libc::musl ? musl_version(content) : glibc_version(files, folders, &architecture);
  if (version.empty())
    throw Failure(fmt::format("{}: cannot tell which {} release it has", root, name_of(libc)));

  machine.traits = LoaderTraits::of_release(libc, version, architecture, false);
  machine.traits.interpreter = path;
  describe_kernel(machine.traits);
  machine.traits.adjust_to_binary(content);
  machine.assume_cpu(cpus);
  if (libc == Libc::musl) return;
  machine.traits.lib_token = folders[0].substr(folders[0].rfind("/lib") + 1);
  read_cache(files.read("/etc/ld.so.cache"), machine);
}

// LD_PRELOAD comes first. musl reads no file.
Strings find_preloads(const analysis::FileSystem& files, Libc libc, bool live) {
  Strings names =
      split_any(live ? environment_variable("LD_PRELOAD") : "", libc == Libc::musl ? " \t\n:" : " :");
  for (std::string& name : names)
    if (mentions(name, "/")) name = library_path_entry(name);
  if (libc == Libc::glibc)
    for (const std::string& line : split_any(files.read("/etc/ld.so.preload"), "\n"))
      append(names, split_any(before(line, "#"), " \t:"));
  return names;
}

// As Red Hat's OpenSSL decides it.
bool is_in_fips_mode(const analysis::FileSystem& files, bool live) {
  if (live && std::getenv("OPENSSL_FORCE_FIPS_MODE") != nullptr) return true;
  return files.read("/proc/sys/crypto/fips_enabled").starts_with('1');
}

// The folders of the library path that lie on this machine, and not in the root.
Strings folders_to_mount(const std::string& root, const Strings& library_path) {
  Strings mounts;
  const analysis::FileSystem bare(root);
  for (const std::string& entry : library_path) {
    const std::string folder = library_path_entry(entry);
    const std::string fixed(mentions(folder, "$") ? parent_of(before(folder, "$")) : folder);
    if (bare.resolve(fixed).empty() && type_of(fixed) == FileType::folder)
      append(mounts, {fixed, twin_folder(fixed)});
  }
  return mounts;
}

// What is in another root may be for another CPU, so it is checked by its name and not run.
python::PythonInstallation python_by_name(const analysis::FileSystem& files, const std::string& given) {
  for (const std::string& path : given.empty()
                                     ? Strings{"/usr/local/bin/python3", "/usr/bin/python3", "/bin/python3"}
                                     : Strings{given}) {
    const std::string resolved = files.resolve(path);
    const std::string_view name = base_name(resolved);
    if (name.starts_with("python3."))
      return {resolved, "cp", Version::parse(before(name.substr(6), "tmd")), name.ends_with('t')};
  }
  return {};
}

// One that is itself audited is not run.
python::PythonInstallation python_on_path(const analysis::FileSystem& files, std::string_view architecture) {
  Strings pythons = programs_named("python3");
  append(pythons, programs_named("python"));
  if (pythons.empty()) return {};
  return runnable(pythons[0]).empty() ? python_by_name(files, pythons[0])
                                      : python::ask_python(pythons[0], architecture);
}

python::PythonInstallation find_python(const analysis::FileSystem& files, const MachineRequest& request,
                                       bool live, std::string_view architecture) {
  if (request.python.empty()) return live ? python_on_path(files, architecture) : python_by_name(files, "");
  python::PythonInstallation python =
      live ? python::PythonInstallation() : python_by_name(files, request.python);
  if (python.version.empty()) python = python::ask_python(request.python, architecture);
  if (python.version.empty()) throw Failure(request.python + ": not a Python 3 that runs here");
  return python;
}

}  // namespace

std::vector<analysis::Place> Machine::default_places(const std::string& library) const {
  std::vector<analysis::Place> places;
  // If the cache's best entry is stale, the loader tries no other.
  if (const auto* cached = find_in(cache, library)) places.push_back({cached->front(), analysis::Via::cache});
  for (const std::string& folder : default_folders)
    places.push_back({join_path(folder, library), analysis::Via::system});
  return places;
}

// musl has no cache, and the Pythons that are built for it look through folders.
bool Machine::may_list_library(const std::string& start) const {
  return traits.libc == Libc::musl ||
         std::ranges::any_of(cache | std::views::keys,
                             [&](const std::string& each) { return each.starts_with(start); });
}

// glibc takes an empty entry for the working directory, and musl passes over it.
Strings library_path_of_process(Libc libc) {
  const std::string variable = environment_variable("LD_LIBRARY_PATH");
  if (libc == Libc::musl || variable.empty()) return split_any(variable, ":\n");
  const std::string list = replace_all(variable, ";", ":");
  const std::vector<std::string_view> entries = split(list, ':');
  return {entries.begin(), entries.end()};
}

std::string library_path_entry(const std::string& given) {
  if (starts_at_origin(given)) return given;
  return mentions(given, "$") && given.starts_with('/') ? given : absolute_path(given);
}

std::unique_ptr<Machine> inspect_machine(const MachineRequest& request) {
  const std::string root = real_path(request.root);
  if (type_of(root) != FileType::folder) throw Failure(request.root + ": not a folder");
  const bool live = root == "/";
  auto machine = std::make_unique<Machine>();
  machine->name = live ? "host" : base_name(root);

  const Strings given = request.library_path.value_or(Strings());
  const auto files = std::make_shared<analysis::FileSystem>(
      root, live ? Strings() : folders_to_mount(root, given), request.depth);
  machine->files = files;
  // An image may be run anywhere, so this machine's CPU says nothing of it.
  std::vector<Cpu> cpus{live ? host_cpu() : Cpu()};
  append(cpus, request.cpus);
  describe_loader(*files, request.root, cpus, *machine);
  machine->is_in_fips_mode = is_in_fips_mode(*files, live);
  const LoaderTraits& traits = machine->traits;
  const std::string release = files->read("/etc/os-release");
  machine->os = parse_os_release(release.empty() ? files->read("/usr/lib/os-release") : release, traits);
  for (const std::string& entry :
       live && !request.library_path ? library_path_of_process(traits.libc) : given)
    add_unique(machine->library_path, library_path_entry(entry));
  machine->preloads = find_preloads(*files, traits.libc, live);
  if (request.find_python) machine->python = find_python(*files, request, live, traits.architecture->name);
  if (python::PythonInstallation& own = machine->python; !own.executable.empty())
    own.library_differences = python::compare_standard_library(files->locate(own.executable), own.version);
  machine->gpus = analysis::find_gpus(live ? "" : root);
  machine->gpu_driver = analysis::find_gpu_driver(live ? "" : root);
  return machine;
}

}  // namespace wheelaudit::systems
