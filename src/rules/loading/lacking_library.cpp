// What someone who installs can do about a library that a target lacks, or may lack.
#include "rules/loading/absence.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/model/library_name.hpp"

namespace wheelaudit::rules {

std::string how_to_get(const analysis::Platform& platform, const std::string& library,
                       const Strings& libraries, Details& details) {
  if (has_repair_hash(library) || mentions(library, "/"))
    return fmt::format("no system has a library of that name; {}", use_another_build);
  std::string remedy = "install it, or put its folder on the library path";
  details["system_library"] = true;
  // MPI and GPU libraries must be the ones that suit the site's hardware, and not the distribution's.
  if (const analysis::SiteLibrary* site = analysis::find_left_to_site(library)) {
    details["supplier"] = std::string(site->supplier());
    remedy = site->kind == analysis::SiteLibrary::Kind::driver
                 ? "run it where the GPU driver is installed"
                 : fmt::format("load the module that provides {}, or put its folder on the library path",
                               site->supplier());
  } else if (const std::string package = platform.package_with(library); !package.empty()) {
    details["package"] = package;
    Strings packages;
    for (const std::string& each : libraries)
      if (const std::string other = platform.package_with(each);
          !other.empty() && analysis::find_left_to_site(each) == nullptr)
        add_unique(packages, other);
    const std::string command = platform.describe().install_command;
    remedy = command.empty()
                 ? fmt::format("install {}", listed(packages, packages.size()))
                 : fmt::format("run `{} {}`", command, join(transformed(packages, shell_word), " "));
  }
  if (platform.kind == analysis::Platform::Kind::distribution)
    remedy += "; to be sure, run `wheelaudit host` on the machine and pass that profile as --target";
  return remedy;
}

}  // namespace wheelaudit::rules
