#include "systems/linux/rules/refusals.hpp"

namespace wheelaudit::systems {

extern const rules::Rule executable_stack{
    .id = "executable-stack",
    .summary = "a library asks for an executable stack",
    .severity = "error for what an import loads, else warning",
    .explanation =
        "From glibc 2.41, dlopen refuses such a library, and every manylinux tag promises those systems too. "
        "The usual cause is an assembly file without a `.note.GNU-stack` section.",
    .remedy =
        "use a newer release, or clear the flag in the installed file with `patchelf --clear-execstack`",
    .check_platform = on_linux<check_refusals<RefusalRule::executable_stack>>};

}  // namespace wheelaudit::systems
