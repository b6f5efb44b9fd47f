// The systems that have it share one check: see systems/common/os_versions.cpp.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule os_version{
    .id = "os-version",
    .summary = "a binary needs a newer macOS, iOS or Android than its tag",
    .severity = "error; note for a minor release of macOS, which no tag can say",
    .explanation =
        "Each binary records the oldest release that it was built for. No loader holds that against it, but "
        "it "
        "may use anything of that release, so the tag promises too much. The finding names what is known to "
        "fail on older releases: a new symbol, a new library or a new feature of the format. A library from "
        "Homebrew is the usual cause, since it is built for the build machine's own macOS.",
    .example =
        {"A wheel is tagged `macosx_11_0`, and bundles a library from Homebrew that was built for macOS 14.",
         "Build that library yourself with `MACOSX_DEPLOYMENT_TARGET=11.0`, or tag the wheel `macosx_14_0`."},
    .remedy = "use a newer system, or another release or build of the project"};

}  // namespace wheelaudit::rules
