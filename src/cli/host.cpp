#include <CLI/CLI.hpp>
#include <unistd.h>

#include "cli/console.hpp"
#include "cli/settings.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/systems/linux/platform/profile.hpp"

namespace wheelaudit::cli {

namespace {

void complain_unless_listable(const std::string& folder, const std::string& root) {
  const std::string path = type_of(root + folder) == FileType::folder ? root + folder : folder;
  if (type_of(path) != FileType::folder)
    complain(fmt::format("--library-path {}: no such folder", folder));
  else if (access(path.c_str(), R_OK) != 0)
    complain(fmt::format("--library-path {}: it cannot be listed, so its libraries stay unknown", folder));
}

}  // namespace

void add_host_command(CLI::App& program) {
  struct Arguments {
    systems::MachineRequest request;
    Strings library_path;
    std::string name;
    std::string cpu;
    std::string output;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *program.add_subcommand("host", "Write a profile of this machine, or of an unpacked image or prefix");
  add_settings(
      command,
      {{"root", "", "DIR", "Profile this container, sysroot or prefix", &arguments->request.root},
       {"name", "", "NAME", "What reports call it (default: the host name, or the root's)", &arguments->name},
       {"library-path", "", "DIRS", "Folders to capture and search, before those of LD_LIBRARY_PATH",
        &arguments->library_path},
       {"python", "", "EXE", "The Python that wheels will run in (default: python3 on PATH)",
        &arguments->request.python},
       {"cpu", "", "CPU", "The oldest CPU that it will run on (default: this one, or none with --root)",
        &arguments->cpu},
       {"output", "-o", "FILE", "Write the profile there", &arguments->output}});
  command.footer(R"(Examples:
  module load cuda openmpi && wheelaudit host --name cluster -o cluster.json
  wheelaudit host --library-path /opt/rocm/lib -o amd.json
  wheelaudit host --root ./unpacked-image -o image.json)");
  command.callback([arguments] {
    Strings folders = arguments->library_path;
    if (real_path(arguments->request.root) == "/")
      append(folders, systems::library_path_of_process(Libc::glibc));
    // This drops an empty entry, so a profile does not gain the working directory.
    arguments->request.library_path = parse_folders(folders);
    for (const std::string& folder : parse_folders(arguments->library_path).value_or(Strings()))
      if (!mentions(folder, "$")) complain_unless_listable(folder, arguments->request.root);
    arguments->request.cpus = {parse_cpu(arguments->cpu)};
    print(systems::capture_profile(arguments->request, arguments->name), arguments->output);
  });
}

}  // namespace wheelaudit::cli
