#include "systems/linux/rules/refusals.hpp"

namespace wheelaudit::systems {

extern const rules::Rule executable_stack{
    .id = "executable-stack",
    .summary = "a library asks for an executable stack",
    .severity = "error for what an import loads, else warning",
    .explanation =
        "From glibc 2.41, dlopen refuses such a library, and every manylinux tag promises those systems too. "
        "The usual cause is an assembly file without a `.note.GNU-stack` section.",
    .example = {"A library has an assembly file that does not mark its stack.",
                "Link it with `-Wl,-z,noexecstack`, or run `wheelaudit repair --clear-execstack`."},
    .remedy = "run `patchelf --clear-execstack` on the installed file",
    .help_for_copy = "this library was copied in, so run `wheelaudit repair --clear-execstack`",
    .check_platform = on_linux<check_refusals<RefusalRule::executable_stack>>};

}  // namespace wheelaudit::systems
