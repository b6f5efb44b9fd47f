#include "wheelaudit/systems/linux/rules/misfit.hpp"

namespace wheelaudit {

namespace {

void check_libc(const LinuxTrial& trial, Findings& out) {
  if (!is_meant_for(trial) || trial.needs.tags.empty()) return;
  const LoaderTraits& traits = trial.platform.traits;
  for (const File* file : trial.tree.binaries) {
    if (!is_native_elf(*file) || trial.platform.slice_of(*file) != nullptr) continue;
    if (!suits_architecture(*elf_of(*file), *traits.architecture)) continue;
    const std::string libc(name_of(elf_of(*file)->libc()));
    Finding finding = describe_misfit(
        trial, *file,
        fmt::format("it is built for {}, but {} has {}", libc, trial.platform.name, name_of(traits.libc)));
    finding.details = {{"libc", libc}};
    out.push_back(std::move(finding));
  }
}

}  // namespace

extern const Rule libc_mismatch{
    .id = "libc-mismatch",
    .summary = "a binary is for another libc than the tag's",
    .severity = "error; warning for a spare that nothing loads",
    .explanation =
        "manylinux promises glibc and musllinux promises musl. A binary shows its libc by its interpreter "
        "and its libraries. Only a static program, or a library that links neither, suits both.",
    .remedy = "use a build for this machine's libc",
    .check_platform = on_linux<check_libc>};

}  // namespace wheelaudit
