// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule elf_unloadable{
    .id = "elf-unloadable",
    .summary = "the loader refuses the file, and no other rule covers the reason",
    .severity =
        "error; warning where only the first releases of a musl series, or only some kernels, fail; note for "
        "a library that was copied from the musllinux image",
    .explanation =
        "The file is sound, but some loader that the platform covers will not take it: another OS ABI, a "
        "program used as a library, packed relocations that the loader does not know, an ABI note that asks "
        "for a newer kernel, or IFUNC on musl. Android refuses text relocations, a segment that is both "
        "writable and executable, and a file without section headers.",
    .example = {"A module was linked with `-z pack-relative-relocs`, and its tag covers glibc 2.28.",
                "Link it without that option."},
    .remedy = use_another_build,
    .help_for_copy = bundle_another_build};

}  // namespace wheelaudit::rules
