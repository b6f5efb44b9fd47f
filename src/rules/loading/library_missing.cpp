#include "rules/loading/absence.hpp"
#include "wheelaudit/analysis/imports/requirement_evidence.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject> absent_dll_folder{
    "dll-folder", "adds {} to the search for DLLs, but the wheel has no such folder",
    "pack the DLLs, or add the folder only if it exists", "the import fails with: FileNotFoundError",
    use_another_build};
constexpr CauseType<> dll_folder_off_windows{
    "dll-folder-off-windows", "calls os.add_dll_directory, which only Windows has",
    "call it only if `sys.platform == \"win32\"`",
    "the import fails with: module 'os' has no attribute 'add_dll_directory'", use_another_build};
constexpr CauseType<Subject, Text, Text> opened_by_name{"opened", "opens {}, which will not be found on {}",
                                                        "install it, or put its folder on the library path",
                                                        "", "{2}"};
constexpr CauseType<Subject, Text> opened_by_path{"opened", "opens {}, which will not be found on {}",
                                                  "pack the library, or correct the path", "",
                                                  use_another_build};

// The code may fetch it, or a requirement that installs into the same folder may bring it.
bool may_be_put_there(const PlatformContext& context, const python::Step& step) {
  if (!step.is_absent) return false;
  const std::string top(before(relative_path(normal_path(step.name), context.tree.site_packages), "/"));
  const Package* package = step.at.file->package;
  const analysis::Providers& providers = context.reach.providers();
  return step.may_be_fetched ||
         (package != nullptr && !analysis::projects_filling(top, providers.with_absent_requirements(*package),
                                                            providers.terms().markers)
                                     .empty());
}

Finding describe_failing_folder(const PlatformContext& context, const python::Step& step) {
  return {.cause = step.is_absent ? absent_dll_folder(context.installation.display(step.name))
                                  : dll_folder_off_windows(),
          .member = step.at.file->member,
          .severity = may_be_put_there(context, step) ? Severity::warning : Severity::error,
          .details = {{"line", std::int64_t{step.at.line}}}};
}

// find_library takes "z" for libz.so.1.
std::string file_sought_by(const python::Step& step) {
  return step.kind == python::Step::Kind::find_library ? fmt::format("lib{}.so", step.name) : step.name;
}

// Code that tries several names for one library gets one finding, for the name that is most like a SONAME.
std::string best_name_of(const analysis::Requests::Absent& absent) {
  const auto rank = [](const std::string& name) {
    return std::tuple(name.find_first_of("/\\") == std::string::npos, mentions(name, ".so."),
                      name.ends_with(".so"), -std::ssize(name), name);
  };
  std::string best = file_sought_by(*absent.step);
  for (const python::Step* other : absent.alternatives)
    if (!absent.step->is_absent && !other->is_absent && !analysis::is_fault_of_python(*other) &&
        other->kind != python::Step::Kind::add_folder)
      best = std::ranges::max(best, file_sought_by(*other), {}, rank);
  return best;
}

void report_failing_openings(const PlatformContext& context, Findings& out) {
  std::set<std::pair<const File*, std::string>> told;
  for (const analysis::Requests::Absent& absent : context.reach.absent_libraries()) {
    const python::Step& opening = *absent.step;
    if (opening.kind == python::Step::Kind::add_folder) {
      absent.breakage.apply_to(out.emplace_back(describe_failing_folder(context, opening)));
      continue;
    }
    const std::string path = best_name_of(absent);
    const std::string name(base_name(path));
    if (glob_match_any(context.settings.exclude, name) || !told.emplace(opening.at.file, path).second)
      continue;
    // Importing the requirement may have loaded it.
    const Package* package = opening.at.file->package;
    const bool is_required =
        package != nullptr &&
        analysis::requirement_for(name, &context.reach.providers().with_absent_requirements(*package)) !=
            nullptr;
    const std::string shown = path == name ? name : context.installation.display(path);
    Details details{{"library", name}, {"line", std::int64_t{opening.at.line}}};
    const Cause cause =
        path != name ? opened_by_path(shown, context.platform.name)
                     : opened_by_name(name, context.platform.name,
                                      is_required ? "" : how_to_get(context.platform, name, {name}, details));
    out.push_back(
        {.cause = cause,
         .member = opening.at.file->member,
         .severity = is_required || may_be_put_there(context, opening) ? Severity::warning : Severity::error,
         .details = details,
         .loader_says = {
             context.system_rules.not_found_message(context.platform, {.name = shown}, *opening.at.file)}});
    if (opening.kind == python::Step::Kind::find_library || !absent.alternatives.empty())
      out.back().loader_says = {};
    if (details.contains("system_library")) out.back().culprit = Culprit();
    absent.breakage.apply_to(out.back(), {name});
  }
}

}  // namespace

extern const Rule library_missing{
    .id = "library-missing",
    .summary = "a needed library is nowhere to be found",
    .severity =
        "error; warning where the target's libraries are not all known, or it usually comes with one that "
        "the tag guarantees",
    .explanation =
        "The library is not in the inputs, the tag or the target does not guarantee it, and nothing shows "
        "that another "
        "package or the site supplies it. With -v, the finding lists each place that the loader would try. A "
        "library that a top-level import opens with ctypes or cffi counts too, if it is sought "
        "in the wheel's own package or on a machine. So does a call of os.add_dll_directory that fails.",
    .example = {"`demo/_ext.so` needs `libgomp.so.1`, which the wheel does not bundle.",
                "If you build it, run `wheelaudit repair`. If you install it, add the system's package, such "
                "as `libgomp1`."},
    .label = [](const FindingReport& finding) { return "no " + finding.detail("library"); },
    .check_platform =
        [](const PlatformContext& context, Findings& out) {
          report_absences(context, analysis::Provider::Kind::missing, out);
          report_failing_openings(context, out);
        }};

}  // namespace wheelaudit::rules
