#include "wheelaudit/loader/mapping.hpp"
#include "wheelaudit/rules/helpers.hpp"

namespace wheelaudit {

namespace {

void check_libc(const Judgement& judgement, Findings& out) {
  if (!is_meant_for(judgement)) return;
  const LoaderTraits& traits = judgement.platform.traits;
  for (const File* file : judgement.resolution.foreign) {
    if (!suits_architecture(*elf_of(*file), *traits.architecture)) continue;
    const std::string libc(name_of(elf_of(*file)->libc()));
    Finding finding = describe_foreign(judgement, *file,
                                       fmt::format("it is built for {}, but {} has {}", libc,
                                                   judgement.platform.name, name_of(traits.libc)));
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
    .check_platform = check_libc};

}  // namespace wheelaudit
