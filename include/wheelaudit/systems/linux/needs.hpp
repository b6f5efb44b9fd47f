// What a tree's binaries ask of any Linux, and from that the oldest tag that they meet.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/rules/needs.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

// A version that a file needs of a library that it does not bring.
struct SystemNeed {
  const File* file;
  const formats::VersionNeed* need;
};

struct LinuxNeeds final : rules::Needs {
  std::map<const File*, std::vector<VersionReport>> describe_versions() const override;
  const LinuxPlatform& any_linux() const { return static_cast<const LinuxPlatform&>(*platform); }
  const LinuxLoadGraph& linux_graph() const { return static_cast<const LinuxLoadGraph&>(*graph); }

  const Architecture* architecture = nullptr;  // null without Linux binaries
  Libc libc = Libc::none;
  std::vector<SystemNeed> versions;
  std::set<std::string_view> unstated_versions;  // of libstdc++ and libgcc, for symbols that name none
  Version libc_release;                          // from which on its libc symbols are all found
};

std::unique_ptr<const LinuxNeeds> find_linux_needs(const analysis::Installation& installation,
                                                   const Strings& exclude);

}  // namespace wheelaudit::systems
