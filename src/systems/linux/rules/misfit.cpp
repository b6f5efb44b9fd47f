#include "wheelaudit/systems/linux/rules/misfit.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"
#include "wheelaudit/wheel/layout.hpp"

namespace wheelaudit {

namespace {

constexpr CauseType<Text, Text, Text, Subject, Text, Text> other_architecture{
    "cpu", "it is {}{}, but {} is {}{}", "{5}"};

bool runs_as_32_bit(const LinuxTrial& trial, const File& file) {
  return trial.tree.is_on_disk() && is_native_elf(file) && elf_of(file)->is_program() &&
         elf_of(file)->architecture->name == "i686" && trial.platform.traits.architecture->name == "x86_64" &&
         trial.platform.open("/lib/ld-linux.so.2").file != nullptr;
}

}  // namespace

bool is_meant_for(const LinuxTrial& trial) {
  const Package* wheel = trial.tree.wheel();
  const LoaderTraits& traits = trial.platform.traits;
  return wheel == nullptr || wheel->name.platforms.empty() ||
         std::ranges::any_of(wheel->name.platform_tags(), [&](const PlatformTag& tag) {
           return tag.is_linux() && find_architecture(tag.architecture) == traits.architecture &&
                  (tag.libc == Libc::none || tag.libc == traits.libc);
         });
}

Misfits::Misfits(const LinuxTrial& trial) : trial_(trial) {
  for (const Load& load : trial.graph.loads) {
    if (load.role == Role::extension) modules_.insert(ModuleName(load.entry().path).name);
    for (const MissingLibrary& library : load.missing_libraries)
      if (library.stand_in == nullptr) wanted_.insert(library.name);
  }
}

bool Misfits::is_spare(const File& file) const {
  return !trial_.graph.loads.empty() && !wanted_.contains(file.name()) &&
         data_scheme_of(file.member) != "scripts" &&
         (!is_extension_module(file) || modules_.contains(ModuleName(file.path).name));
}

Finding Misfits::describe(const File& file, const std::function<Cause(Text, Text)>& cause) const {
  if (is_spare(file))
    return {cause("; nothing loads it", "leave it out"), file.member, Severity::warning, Impact::optional};
  return {cause("", trial_.tree.is_on_disk() ? "use a build for this machine"
                                             : "build it for this platform, or correct the tag"),
          file.member};
}

void check_linux_architecture(const LinuxTrial& trial, Findings& out) {
  if (!is_meant_for(trial)) return;
  const Architecture& wanted = *trial.platform.traits.architecture;
  std::optional<Misfits> misfits;
  for (const File* file : trial.tree.binaries) {
    const Binary& binary = *file->binary;
    const ElfFacts* elf = elf_of(*file);
    if (!is_host_code(binary) || (elf != nullptr && suits_architecture(*elf, wanted))) continue;
    // Firmware and other systems' launchers are plain data.
    const bool stands_alone = trial.graph.linux_loads.empty() && elf != nullptr &&
                              (is_shared_object_name(file->name()) || trial.tree.kind == InputKind::elf);
    if (!is_native_elf(*file) && !is_extension_module(*file) && !stands_alone) continue;
    const char* abi = elf != nullptr && elf->architecture == &wanted ? " with another ABI" : "";
    if (!misfits) misfits.emplace(trial);
    const bool is_runnable = runs_as_32_bit(trial, *file);
    Finding finding = misfits->describe(*file, [&](Text remark, Text help) {
      return other_architecture(
          describe_format(binary), abi, trial.platform.name, wanted.name, remark,
          is_runnable ? "the machine can run 32-bit programs, but their libraries were not audited" : help);
    });
    if (is_runnable) finding.severity = Severity::warning;
    finding.details = {{"architecture", binary.cpus()[0]}, {"expected", std::string(wanted.name)}};
    out.push_back(std::move(finding));
  }
}

}  // namespace wheelaudit
