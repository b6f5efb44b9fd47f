// How a system gets a library. dnf, zypper and apk find a package by the SONAME that it provides. apt cannot,
// so Debian's names are in policies/debian-libraries.tsv.
#pragma once

#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

struct OperatingSystem {
  std::string title;            // "Debian 12"
  std::string package_manager;  // apt-get, dnf, yum, zypper or apk
};

// From the text of /etc/os-release, which may be empty.
OperatingSystem parse_os_release(std::string_view text, const LoaderTraits& traits);
// For an `ID` of that file, or the start of a named target. Empty if it is not known.
std::string package_manager_of(std::string_view id, const LoaderTraits& traits);

// The words before the packages. Empty for an unknown manager.
std::string install_command(std::string_view package_manager);
// Whether any release of Debian has it, which shows that it is not one project's own.
bool is_packaged_library(std::string_view library);
// Empty if it is not known.
std::string package_with(const std::string& library, std::string_view package_manager,
                         const LoaderTraits& traits);

}  // namespace wheelaudit::systems
