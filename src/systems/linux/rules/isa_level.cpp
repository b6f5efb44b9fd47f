#include "systems/linux/rules/refusals.hpp"

namespace wheelaudit::systems {

extern const rules::Rule isa_level{
    .id = "isa-level",
    .summary = "a binary declares an x86-64 level above the platform's",
    .severity = "error; warning on a named distribution or an image, unless --cpu names its CPU",
    .explanation =
        "A wheel tag promises the x86-64 baseline. A binary whose `ISA needed` note names a higher level is "
        "refused on older CPUs by glibc 2.33 and later, and crashes there under older ones. Code that uses "
        "newer instructions without that note is found by `cpu-instructions`. A build under glibc-hwcaps may "
        "need the level of its folder.",
    .example = {"A library was built on a system whose compiler assumes x86-64-v3, and says so in a note.",
                "Compile it with `-march=x86-64`."},
    .remedy = "use a build for older CPUs, or run it only on newer ones",
    .help_for_copy = "this library was copied in, so bundle a build of it for older CPUs",
    .check_platform = on_linux<check_refusals<RefusalRule::isa_level>>};

}  // namespace wheelaudit::systems
