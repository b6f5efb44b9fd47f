#include "wheelaudit/systems/linux/rules/refusals.hpp"

namespace wheelaudit {

extern const Rule elf_unloadable{
    .id = "elf-unloadable",
    .summary = "the loader refuses the file for a reason with no rule of its own",
    .severity = "error; warning where only the first releases of a musl series, or only some kernels, fail",
    .explanation =
        "The file is sound, but some loader that the platform covers will not take it: another OS ABI, a "
        "program used as a library, packed relocations that the loader does not know, an ABI note that asks "
        "for a newer kernel, or IFUNC on musl.",
    .remedy = use_another_build,
    .check_platform = on_linux<check_refusals<RefusalRule::unloadable>>};

}  // namespace wheelaudit
