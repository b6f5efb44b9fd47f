#pragma once

#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/systems/linux/platform/ld_cache.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

// A platform with real files: this machine, a sysroot, or what a profile kept of either.
class Machine final : public LinuxPlatform {
 public:
  Machine() { kind = Kind::machine; }

  analysis::Found open(const std::string& path) const override { return files->open(path); }
  std::vector<analysis::Place> default_places(const std::string& library) const override;
  bool may_list_library(const std::string& start) const override;

  std::shared_ptr<const analysis::FileSource> files;
  LibraryCache cache;
  Strings default_folders;
};

struct MachineRequest {
  std::string root = "/";
  std::optional<Strings> library_path;  // this process's LD_LIBRARY_PATH by default, for the root / only
  std::string python;                   // an executable to ask; python3 on PATH by default
  bool find_python = true;
  formats::ElfDepth depth = formats::ElfDepth::full;
  std::vector<Cpu> cpus;  // from --cpu
};

// This process's LD_LIBRARY_PATH, split as the loader of `libc` splits it.
Strings library_path_of_process(Libc libc);
// An entry of the library path as LinuxPlatform keeps it: absolute, and with its tokens left in.
std::string library_path_entry(const std::string& given);

// Its `files` is a FileSystem. Throws Failure if the root has no loader.
std::unique_ptr<Machine> inspect_machine(const MachineRequest& request);

}  // namespace wheelaudit::systems
