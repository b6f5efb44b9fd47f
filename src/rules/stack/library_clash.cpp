// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule library_clash{
    .id = "library-clash",
    .summary =
        "two distributions load different libraries under one name, and one lacks what the other's users "
        "need",
    .severity = "warning",
    .explanation =
        "A process holds one library of each name, so whichever distribution is imported first decides which "
        "copy both get. Each works alone. The finding is on the one that fails when it comes second, and "
        "names the symbol or version that it will miss. Copies that are identical, or that have all that is "
        "needed, are no finding. The system's copy counts too; where a profile or a named target does not "
        "list its symbols, the target is shown as unknown. It is judged with --stack, and in an environment. "
        "A Windows wheel gets it alone, for a msvcp140.dll older than 14.40: newer code crashes on that when "
        "it locks a mutex.",
    .label = [](const FindingReport& finding) { return "after " + finding.detail("other"); }};

}  // namespace wheelaudit::rules
