#include "systems/linux/rules/misfit.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject, Text, Text, Text, Text> other_libc{"libc", "it is built for {}, but {} has {}{}",
                                                                "{4}"};
constexpr CauseType<Subject, Text> with_own_loader{
    "own-loader",
    "the binaries in its folder are built for {}, and only this loader can start them on {}; their libraries "
    "were not audited"};

// A loader can be run as a program, and then starts another with the libc that it is told to use.
const File* loader_beside(const File& file, const Tree& tree) {
  const Architecture& architecture = *formats::elf_of(file)->architecture;
  const std::string name = formats::elf_of(file)->libc() == Libc::musl
                               ? fmt::format("ld-musl-{}.so.1", architecture.musl_name)
                               : std::string(base_name(architecture.glibc_interpreter));
  const File* loader = tree.find(join_path(parent_of(file.path), name));
  return loader != nullptr && formats::is_native_elf(*loader) &&
                 suits_architecture(*formats::elf_of(*loader), architecture)
             ? loader
             : nullptr;
}

void check_libc(const LinuxContext& context, Findings& out) {
  if (!is_meant_for(context) || context.needs.tags.empty()) return;
  const LoaderTraits& traits = context.platform.traits;
  std::optional<Misfits> misfits;
  std::unordered_set<const File*> own_loaders;
  for (const File* file : context.tree.binaries) {
    if (!formats::is_native_elf(*file) || context.platform.slice_of(*file) != nullptr) continue;
    if (!suits_architecture(*formats::elf_of(*file), *traits.architecture)) continue;
    if (file->package != nullptr && file->package->is_pure() && !python::is_extension_module(*file)) continue;
    if (!misfits) misfits.emplace(context);
    const std::string libc(name_of(formats::elf_of(*file)->libc()));
    Finding finding = misfits->describe(*file, [&](Text remark, Text help) {
      return other_libc(libc, context.platform.name, name_of(traits.libc), remark, help);
    });
    if (const File* loader = misfits->is_spare(*file) ? loader_beside(*file, context.tree) : nullptr) {
      if (!own_loaders.insert(loader).second) continue;
      finding = {with_own_loader(libc, context.platform.name), loader->member, Severity::note,
                 Impact::optional};
    }
    finding.details = {{"libc", libc}};
    out.push_back(std::move(finding));
  }
}

}  // namespace

extern const rules::Rule libc_mismatch{
    .id = "libc-mismatch",
    .summary = "a binary is for another libc than the tag's",
    .severity = "error; warning for a spare that nothing loads; note if its libc's loader lies beside it",
    .explanation =
        "manylinux promises glibc and musllinux promises musl. A binary shows its libc by its interpreter "
        "and its libraries. Only a static program, or a library that links neither, suits both.",
    .example = {"A musllinux wheel holds a program that was downloaded ready-made for glibc.",
                "Ship a build for musl, or a static one."},
    .remedy = "use a build for this machine's libc",
    .check_platform = on_linux<check_libc>};

}  // namespace wheelaudit::systems
