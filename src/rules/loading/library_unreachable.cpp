#include "rules/loading/absence.hpp"

namespace wheelaudit::rules {

extern const Rule library_unreachable{
    .id = "library-unreachable",
    .summary = "a needed library is there, but no search path leads to it",
    .severity = "error; warning for a plug-in, or where other code may load it first",
    .explanation =
        "On Linux, the loader looks only where DT_RPATH and DT_RUNPATH point, and DT_RUNPATH is not passed "
        "on to "
        "dependencies. The finding gives the entry that would reach the library. There is none if an earlier "
        "import or a call of ctypes is sure to have loaded the library. It is a warning if that depends on a "
        "condition or a name that is not known, or if a launcher may set LD_LIBRARY_PATH for a program. On "
        "macOS the way is by @loader_path or LC_RPATH. On Windows, a DLL must lie beside the module, or in a "
        "folder that os.add_dll_directory has added.",
    .example = {"`demo/_ext.so` needs `demo/lib/libcore.so`, and has no search path.",
                "Link it with `-Wl,-rpath,'$ORIGIN/lib'`."},
    .check_platform = [](const PlatformContext& context, Findings& out) {
      report_absences(context, analysis::Provider::Kind::unreachable, out);
    }};

}  // namespace wheelaudit::rules
