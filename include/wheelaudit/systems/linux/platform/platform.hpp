// A Linux system: the traits of its loader, and where that looks for libraries.
#pragma once

#include "wheelaudit/analysis/platform/platform.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/systems/linux/platform/packages.hpp"
#include "wheelaudit/systems/linux/platform/policy.hpp"
#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

class LinuxPlatform : public analysis::Platform {
 public:
  const Slice* slice_of(const File& file) const override;
  std::vector<std::unique_ptr<analysis::Platform>> variants(const Tree& tree) const override;
  Strings supported_tags() const override;
  bool turns_off(const PlatformTag& tag) const override;
  std::string summary() const override;
  packaging::MarkerValues markers() const override;
  TargetReport describe() const override;
  std::string package_with(const std::string& library) const override;
  Extensions extensions_implied_by(std::string_view path) const override;

  // Applies --cpu: the last of those that is for this architecture.
  void assume_cpu(std::span<const Cpu> given);

  LoaderTraits traits;
  std::optional<Policy> policy;  // for all but a machine
  Strings library_path;          // absolute folders, or entries with tokens
  Strings preloads;              // loaded into every process, before its own libraries
  Strings other_folders;         // known to hold libraries, but not searched
  // For an image: by x86-64 level and name, the builds under glibc-hwcaps that its cache gives such a CPU.
  std::map<int, std::map<std::string, std::string>> tuned_builds;
  OperatingSystem os;
  bool is_in_fips_mode = false;
  std::string distribution;  // its name in the tables, if it is one
  // Set for the machine that `repair` takes libraries from. See loader/search.cpp for what it changes.
  std::optional<std::string> bundling_from;  // the working directory
};

// True if the file's CPU and ABI flags are the platform's.
bool suits_architecture(const formats::ElfFacts& elf, const Architecture& architecture);

// A tag or a distribution. Folders on the library path are read from `disk`.
std::unique_ptr<LinuxPlatform> make_table_platform(analysis::Platform::Kind kind, std::string name,
                                                   const Policy& policy,
                                                   const analysis::FileSource* disk = nullptr,
                                                   const Strings& library_path = {});

// What a `linux_*` tag stands for: the newest policy's libraries, in any version.
std::unique_ptr<LinuxPlatform> make_any_linux_platform(Libc libc, const Architecture& architecture);

// CPython needs clock_gettime, which came into libc with this release.
constexpr Version python_links_librt_until{2, 17};

// The interpreter of a platform whose own is not known: a promise of the libraries that every CPython links.
const File& promised_python(const LoaderTraits& traits);

}  // namespace wheelaudit::systems
