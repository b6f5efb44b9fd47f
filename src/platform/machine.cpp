#include "wheelaudit/platform/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/bytes/process.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/host_gpus.hpp"

namespace wheelaudit {

namespace {

const File* find_loader(const FileSystem& files, std::string& path) {
  // Several may be installed. The one that the system's own programs name is the system's.
  Strings paths;
  for (const char* program : {"/usr/bin/env", "/bin/sh"})
    if (const File* file = files.open(program).file; file != nullptr && file->is_native())
      paths.push_back(file->elf()->interpreter);
  for (const Libc libc : {Libc::glibc, Libc::musl}) {
    for (const Architecture& architecture : architectures()) {
      const std::string usual = LoaderTraits::of_release(libc, {}, architecture, false).interpreter;
      paths.push_back(usual);
      for (const char* folder : {"/lib64", "/lib", "/usr/lib64", "/usr/lib"})
        paths.push_back(join_path(folder, base_name(usual)));
    }
  }
  for (const std::string& each : paths) {
    if (const File* file = files.open(each).file; file != nullptr && file->is_native()) {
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

Strings musl_folders(const FileSystem& files, const std::string& loader) {
  const std::string_view name = base_name(loader);
  const Strings listed =
      split_any(files.read(fmt::format("/etc/{}.path", name.substr(0, name.find(".so")))), ":\n");
  return listed.empty() ? Strings{"/lib", "/usr/local/lib", "/usr/lib"} : listed;
}

Version musl_version(std::string_view loader) {
  for (const std::string_view text : split(loader, '\0'))
    if (text.starts_with("1.") && split(text, '.').size() == 3 && !Version::parse(text).empty())
      return Version::parse(text);
  return {};
}

Version glibc_version(const FileSystem& files, const Strings& folders, const Architecture* architecture) {
  constexpr std::string_view banner = "release version ";
  for (const std::string& folder : folders) {
    const File* libc = files.open(folder + "/libc.so.6").file;
    if (libc == nullptr || !libc->is_native() || libc->elf()->architecture != architecture) continue;
    const std::string content = files.read(libc->path);
    const size_t at = content.find(banner);
    const Strings parts =
        at == std::string::npos ? Strings() : split_any(content.substr(at + banner.size(), 8), ".,\n ");
    const Version stated = parts.size() >= 2 ? Version::parse(parts[0] + "." + parts[1]) : Version();
    return stated.empty() ? highest_in_family(libc->elf()->version_definitions, "GLIBC") : stated;
  }
  return {};
}

void describe_hardware(LoaderTraits& traits) {
  utsname system{};
  if (uname(&system) != 0 || find_architecture(system.machine) != traits.architecture) return;
  traits.page_size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  if (traits.libc == Libc::glibc && traits.version < Version{2, 36})
    traits.kernel = Version::parse(before(system.release, "-+_"));
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v2")) traits.isa_level = 2;
  if (__builtin_cpu_supports("x86-64-v3")) traits.isa_level = 3;
  if (__builtin_cpu_supports("x86-64-v4")) traits.isa_level = 4;
#endif
}

void describe_loader(const FileSystem& files, const std::string& root, Machine& machine) {
  std::string path;
  const File* loader = find_loader(files, path);
  if (loader == nullptr) throw Failure(root + ": found no glibc or musl loader there");
  const Architecture& architecture = *loader->elf()->architecture;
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
  describe_hardware(machine.traits);
  machine.traits.adjust_to_binary(content);
  if (libc == Libc::musl) return;
  machine.traits.lib_token = folders[0].substr(folders[0].rfind("/lib") + 1);
  machine.cache =
      parse_ld_cache(as_bytes(files.read("/etc/ld.so.cache")), architecture, machine.traits.subfolders);
}

PythonInstallation ask_python(const std::string& executable) {
  constexpr auto script =
      "import sys; print('', sys.implementation.name, '%d.%d' % sys.version_info[:2], "
      "sys.abiflags, sys.executable, sep='\\n')";
  const ProcessOutput output = run_program({executable, "-I", "-S", "-c", script});
  const std::vector<std::string_view> lines = split(output.text, '\n');
  if (!output.succeeded || lines.size() < 5) return {};
  const auto answers = std::span(lines).last(5);
  return {real_path(std::string(answers[3])), answers[0] == "pypy" ? "pp" : "cp", Version::parse(answers[1]),
          mentions(answers[2], "t")};
}

// What is in another root may be for another CPU, so it is judged by its name and not run.
PythonInstallation python_by_name(const FileSystem& files, const std::string& given) {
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

PythonInstallation find_python(const FileSystem& files, const MachineRequest& request, bool live) {
  if (request.python.empty())
    return live ? ask_python(find_program("python3").empty() ? "python" : "python3")
                : python_by_name(files, "");
  PythonInstallation python = live ? PythonInstallation() : python_by_name(files, request.python);
  if (python.version.empty()) python = ask_python(request.python);
  if (python.version.empty()) throw Failure(request.python + ": not a Python 3 that runs here");
  return python;
}

}  // namespace

std::vector<Place> Machine::default_places(const std::string& library) const {
  std::vector<Place> places;
  if (const auto cached = cache.find(library); cached != cache.end())
    for (const std::string& path : cached->second) places.push_back({path, Via::cache});
  for (const std::string& folder : default_folders)
    places.push_back({join_path(folder, library), Via::system});
  return places;
}

std::unique_ptr<Machine> inspect_machine(const MachineRequest& request) {
  const std::string root = real_path(request.root);
  if (type_of(root) != FileType::folder) throw Failure(request.root + ": not a folder");
  const bool live = root == "/";
  auto machine = std::make_unique<Machine>();
  machine->name = live ? "host" : base_name(root);

  Strings mounts;
  const FileSystem bare(root);
  for (const std::string& given : request.library_path.value_or(
           live ? split_any(environment_variable("LD_LIBRARY_PATH"), ":;") : Strings())) {
    const std::string folder = absolute_path(given);
    add_unique(machine->library_path, folder);
    if (!live && bare.resolve(folder).empty() && type_of(folder) == FileType::folder)
      append(mounts, {folder, twin_folder(folder)});
  }
  const auto files = std::make_shared<FileSystem>(root, mounts, request.depth);
  machine->files = files;
  describe_loader(*files, request.root, *machine);
  if (request.find_python) machine->python = find_python(*files, request, live);
  machine->gpus = find_gpus(live ? "" : root);
  machine->gpu_driver = find_gpu_driver(live ? "" : root);
  return machine;
}

}  // namespace wheelaudit
