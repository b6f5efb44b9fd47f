// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule page_alignment{
    .id = "page-alignment",
    .summary = "segments cannot be mapped at a page size that the platform uses",
    .severity =
        "error; warning under a linux_* tag, and for Android on x86_64, where only an emulator has larger "
        "pages",
    .explanation =
        "Many aarch64 and ppc64le kernels use 64K pages. A file that was linked or patched for 4K pages "
        "loads on the build machine and fails there. Old releases of patchelf are the usual cause. From "
        "Android 15, 64-bit devices may use 16K pages.",
    .example = {"An aarch64 module was linked for 4K pages.", "Link it with `-Wl,-z,max-page-size=65536`."},
    .remedy = "use a build for this page size, or a kernel with smaller pages",
    .help_for_copy =
        "this library was copied in, so repair the wheel with patchelf 0.19 or later; if that does not help, "
        "bundle a build for larger pages"};

}  // namespace wheelaudit::rules
