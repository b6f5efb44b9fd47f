#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/rules/absence.hpp"
#include "wheelaudit/rules/lacking_library.hpp"

namespace wheelaudit {

namespace {

void report_failing_openings(const Trial& trial, Findings& out) {
  for (const Requests::Absent& absent : trial.reach.absent_libraries()) {
    const python::Step& opening = *absent.step;
    const std::string name(base_name(opening.name));
    if (glob_match_any(trial.settings.exclude, name)) continue;
    // Importing the requirement may have loaded it.
    const bool is_required = requirement_for(name, opening.at.file->package) != nullptr;
    const std::string shown = opening.name == name ? name : trial.surroundings.display(opening.name);
    Finding& finding = out.emplace_back(
        Finding{.severity = is_required ? Severity::warning : Severity::error,
                .member = opening.at.file->member,
                .message = fmt::format("opens {}, which will not be found on {}", shown, trial.platform.name),
                .help = opening.name == name ? "install it, or put its folder on the library path"
                                             : "pack the library, or correct the path",
                .details = {{"library", name}, {"line", std::int64_t{opening.at.line}}}});
    absent.stake.apply_to(finding, {name});
    if (opening.name != name)
      finding.remedy = use_another_build;
    else if (!is_required)
      tell_how_to_get(trial.platform, {name}, finding);
    quote_loader(finding,
                 trial.system_rules.not_found_message(trial.platform, {.name = shown}, *opening.at.file));
  }
}

}  // namespace

extern const Rule library_missing{
    .id = "library-missing",
    .summary = "a needed library is nowhere to be found",
    .severity =
        "error; warning where the target's libraries are not all known, or a promised library brings it",
    .explanation =
        "The library is not in the inputs, the platform does not promise it, and nothing shows that another "
        "package or the site supplies it. The finding lists who needs it and each place that the loader "
        "would try. On a machine, a library that a top-level import opens with ctypes or cffi counts too.",
    .label = [](const Finding& finding) { return "no " + finding.detail("library"); },
    .check_platform =
        [](const Trial& trial, Findings& out) {
          report_absences(trial, Supply::Kind::missing, out);
          report_failing_openings(trial, out);
        }};

}  // namespace wheelaudit
