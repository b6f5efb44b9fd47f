// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule architecture_mismatch{
    .id = "architecture-mismatch",
    .summary = "a binary is for another CPU than the tag's",
    .severity = "error; warning for a spare that nothing loads",
    .explanation =
        "A cross build has packed the build machine's binaries, or the tag is wrong. glibc passes over such "
        "a file in silence and then says that it does not exist. Under `universal2`, each binary that is "
        "loaded needs a slice for both CPUs. A file for macOS, one for iOS and one for the iOS simulator "
        "cannot stand in for each other.",
    .example = {"A cross build for aarch64 has packed the x86-64 module of an earlier build.",
                "Remove the build folder, and build again."},
    .remedy = "use a build for this machine"};

}  // namespace wheelaudit::rules
