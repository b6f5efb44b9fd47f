// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule library_clash{
    .id = "library-clash",
    .summary =
        "two distributions load different libraries under one name, and one lacks what the other's users "
        "need",
    .severity =
        "error if one import loads them in the order that fails; warning if the order is up to your program",
    .explanation =
        "A process holds one library of each name, so whichever distribution is imported first decides which "
        "copy both get. Each works alone. The finding is on the one that fails when it comes second, and "
        "names the symbol or version that it will miss. Copies that are identical, or that have all that is "
        "needed, are no finding. The system's copy counts too; where a profile or a named target does not "
        "list its symbols, the target is shown as unknown. A library that is opened with RTLD_GLOBAL also "
        "clashes if it overrides a part of a class of libstdc++ for a later one. It is judged in a stack and "
        "in an environment. "
        "A Windows wheel gets it alone, for a msvcp140.dll older than 14.40: newer code crashes on that when "
        "it locks a mutex.",
    .example = {"Two projects each bundle their own `libhighs.so.1`, and the second to be imported gets the "
                "first one's.",
                "If you build one, give its copy a name of its own with `wheelaudit repair`. Otherwise use "
                "them in separate processes."},
    .label = [](const FindingReport& finding) { return "after " + finding.detail("other"); }};

}  // namespace wheelaudit::rules
