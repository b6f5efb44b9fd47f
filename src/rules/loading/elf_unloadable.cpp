// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule elf_unloadable{
    .id = "elf-unloadable",
    .summary = "the loader refuses the file for a reason with no rule of its own",
    .severity = "error; warning where only the first releases of a musl series, or only some kernels, fail",
    .explanation =
        "The file is sound, but some loader that the platform covers will not take it: another OS ABI, a "
        "program used as a library, packed relocations that the loader does not know, an ABI note that asks "
        "for a newer kernel, or IFUNC on musl. Android refuses text relocations, a segment that is both "
        "writable and executable, and a file without section headers.",
    .remedy = use_another_build};

}  // namespace wheelaudit::rules
