#include "systems/linux/rules/misfit.hpp"

#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text, Text, Text, Subject, Text, Text, Subject> other_architecture{
    "cpu", "it is {}{}, but {} is {}{}{}", "{6}"};

bool runs_as_32_bit(const LinuxContext& context, const File& file) {
  return context.tree.is_on_disk() && formats::is_native_elf(file) && formats::elf_of(file)->is_program() &&
         formats::elf_of(file)->architecture->name == "i686" &&
         context.platform.traits.architecture->name == "x86_64" &&
         context.platform.open("/lib/ld-linux.so.2").file != nullptr;
}

}  // namespace

bool is_meant_for(const LinuxContext& context) {
  const Package* wheel = context.tree.wheel();
  const LoaderTraits& traits = context.platform.traits;
  return wheel == nullptr || wheel->name.platforms.empty() ||
         std::ranges::any_of(wheel->name.platform_tags(), [&](const PlatformTag& tag) {
           return tag.is_linux() && find_architecture(tag.architecture) == traits.architecture &&
                  (tag.libc == Libc::none || tag.libc == traits.libc);
         });
}

Misfits::Misfits(const LinuxContext& context) : context_(context) {
  for (const analysis::Load& load : context.graph.loads) {
    if (load.role == analysis::Role::extension) modules_.insert(python::ModuleName(load.entry().path).name);
    for (const analysis::MissingLibrary& library : load.missing_libraries)
      if (library.stand_in == nullptr) wanted_.insert(library.name);
  }
}

bool Misfits::is_spare(const File& file) const {
  return !context_.graph.loads.empty() && !wanted_.contains(file.name()) &&
         packaging::data_scheme_of(file.member) != "scripts" &&
         (!python::is_extension_module(file) || modules_.contains(python::ModuleName(file.path).name));
}

Finding Misfits::describe(const File& file, const std::function<Cause(Text, Text)>& cause) const {
  if (is_spare(file))
    return {cause("; nothing loads it", "leave it out"), file.member, Severity::warning, Impact::optional};
  return {cause("", context_.tree.is_on_disk() ? "use a build for this machine"
                                               : "build it for this platform, or correct the tag"),
          file.member};
}

void check_linux_architecture(const LinuxContext& context, Findings& out) {
  if (!is_meant_for(context)) return;
  const Architecture& wanted = *context.platform.traits.architecture;
  std::optional<Misfits> misfits;
  for (const File* file : context.tree.binaries) {
    const Binary& binary = *file->binary;
    const formats::ElfFacts* elf = formats::elf_of(*file);
    if (file->package != nullptr && file->package->is_pure() && !python::is_extension_module(*file)) continue;
    if (!rules::is_host_code(binary) || (elf != nullptr && suits_architecture(*elf, wanted))) continue;
    // Firmware and other systems' launchers are plain data.
    const bool stands_alone = context.graph.linux_loads.empty() && elf != nullptr &&
                              (is_shared_object_name(file->name()) || context.tree.kind == InputKind::elf);
    if (!formats::is_native_elf(*file) && !python::is_extension_module(*file) && !stands_alone) continue;
    const char* abi = elf != nullptr && elf->architecture == &wanted ? " with another ABI" : "";
    const char* system = elf == nullptr ? "Linux on " : "";
    if (!misfits) misfits.emplace(context);
    const bool is_runnable = runs_as_32_bit(context, *file);
    Finding finding = misfits->describe(*file, [&](Text remark, Text help) {
      return other_architecture(
          rules::describe_format(binary), abi, context.platform.name, system, wanted.name, remark,
          is_runnable ? "the machine can run 32-bit programs, but their libraries were not audited" : help,
          binary.cpus()[0]);
    });
    if (is_runnable) finding.severity = Severity::warning;
    finding.details = {{"architecture", binary.cpus()[0]}, {"expected", std::string(wanted.name)}};
    out.push_back(std::move(finding));
  }
}

}  // namespace wheelaudit::systems
