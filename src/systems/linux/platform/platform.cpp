#include "wheelaudit/systems/linux/platform/platform.hpp"

#include "systems/linux/platform/hwcaps.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::systems {

bool suits_architecture(const formats::ElfFacts& elf, const Architecture& architecture) {
  const std::uint32_t flags = elf.header.flags;
  if (elf.architecture != &architecture) return false;
  if (architecture.name == "armv7l")
    return (flags & formats::arm_eabi_mask) != formats::arm_eabi_5 || (flags & formats::arm_soft_float) == 0;
  if (architecture.name == "ppc64le")
    return (flags & formats::ppc64_abi_mask) == 0 || (flags & formats::ppc64_abi_mask) == 2;
  return architecture.name != "riscv64" ||
         (flags & formats::riscv_float_abi_mask) == formats::riscv_double_float_abi;
}

const Slice* LinuxPlatform::slice_of(const File& file) const {
  const formats::ElfFacts* elf = formats::elf_of(file);
  const bool suits = elf != nullptr && elf->is_native() && suits_architecture(*elf, *traits.architecture) &&
                     (elf->libc() == Libc::none || elf->libc() == traits.libc);
  return suits ? elf : nullptr;
}

packaging::MarkerValues LinuxPlatform::markers() const {
  return packaging::markers_of(PlatformTag::of(Libc::none, {}, traits.architecture->name));
}

TargetReport LinuxPlatform::describe() const {
  TargetReport report{.name = name,
                      .system = os.title,
                      .architecture = std::string(traits.architecture->name),
                      .libc = std::string(name_of(traits.libc)),
                      .libc_version = traits.version.text(),
                      .python = python::series_of(python),
                      .cpu_level = cpu.is_known() ? level_within(cpu.has, cpu.architecture) : "",
                      .install_command = install_command(os.package_manager),
                      .knows_libraries = kind == Kind::machine};
  for (const formats::GpuCard& card : gpus)
    add_unique(report.gpus, card.name.empty() ? card.target : card.name);
  return report;
}

std::string LinuxPlatform::package_with(const std::string& library) const {
  return systems::package_with(library, os.package_manager, traits);
}

Extensions LinuxPlatform::extensions_implied_by(std::string_view path) const {
  const bool is_for_intel = base_name(parent_of(path)) == intel_platform;
  return of_x86_level(is_for_intel ? 3 : level_of_folder(path));
}

void LinuxPlatform::assume_cpu(std::span<const Cpu> given) {
  Cpu chosen = cpu_for(given, traits.architecture->name);
  if (!chosen.is_known()) return;
  cpu = std::move(chosen);
  traits.isa_level = x86_level_within(cpu.has);
  // A tag or a distribution also stands for newer CPUs, which its variants cover.
  if (kind != Kind::machine || traits.architecture->name != "x86_64" || traits.libc != Libc::glibc) return;
  const bool is_haswell = cpu.is_intel && traits.isa_level >= 3 && traits.version >= Version{2, 26};
  traits.platform_token = is_haswell ? intel_platform : traits.architecture->name;
  traits.subfolders = subfolders_on_level(traits, traits.isa_level);
}

Strings LinuxPlatform::supported_tags() const {
  const std::string_view architecture = traits.architecture->name;
  const bool glibc = traits.libc == Libc::glibc;
  constexpr std::uint32_t newest_minor = 999;  // a tag or a profile may claim any number
  Strings tags{fmt::format("linux_{}", architecture)};
  for (std::uint32_t minor = std::min(traits.version[1], newest_minor) + 1;
       minor-- > (glibc ? oldest_manylinux(architecture) : 0);) {
    const Version version{traits.version[0], minor};
    if (glibc && contains(python.refused_glibcs, version)) continue;
    tags.push_back(
        fmt::format("{}_{}_{}_{}", glibc ? "manylinux" : "musllinux", version[0], minor, architecture));
    if (const std::string_view alias = legacy_policy_name(version); glibc && !alias.empty())
      tags.push_back(fmt::format("{}_{}", alias, architecture));
  }
  return tags;
}

bool LinuxPlatform::turns_off(const PlatformTag& tag) const {
  return tag.libc == Libc::glibc && tag.architecture == traits.architecture->name &&
         tag.libc_version <= traits.version && contains(python.refused_glibcs, tag.libc_version);
}

std::string LinuxPlatform::summary() const {
  return fmt::format("{} {} on {}", name_of(traits.libc), traits.version.text(), traits.architecture->name);
}

}  // namespace wheelaudit::systems
