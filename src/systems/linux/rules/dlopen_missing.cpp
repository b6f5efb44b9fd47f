#include <map>

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/systems/linux/rules/misfit.hpp"

namespace wheelaudit {

namespace {

constexpr CauseType<Subject, Text> opens_required_library{
    "opened", "it may open {} (inferred), which is left to the requirement {}"};
constexpr CauseType<Subject, Text, Text, Text> opens_absent_library{
    .name = "opened",
    .message = "it may open {} (inferred), which will not be found on {}",
    .help = "{2}",
    .headline = "it may open {3} (inferred), which will not be found on {1}"};

struct AbsentLibrary {
  const Opening* opening;
  std::string project;  // that supplies it
  std::string help;     // empty if pip will install that
};

void check_openings(const LinuxTrial& trial, Findings& out) {
  if (!is_meant_for(trial)) return;
  std::vector<AbsentLibrary> libraries;
  std::map<const Package*, Strings> absent;
  for (const Opening& opening : trial.openings) {
    const std::string& name = opening.library.names[0];
    const SiteLibrary* site = find_site_library(name);
    if (opening.found || site == nullptr || glob_match_any(trial.settings.exclude, name)) continue;
    // A distribution says nothing of drivers, and pip brings in what a wheel requires.
    if (site->kind == SiteLibrary::Kind::driver && trial.platform.kind != Platform::Kind::machine) continue;
    const Requirement* requirement = requirement_for(name, opening.file->package);
    const std::string* unsuitable =
        requirement != nullptr ? trial.surroundings.unsuitable_version(requirement->project) : nullptr;
    const bool broken = unsuitable != nullptr;
    const bool will_come =
        requirement != nullptr && !requirement->is_extra && !broken && trial.tree.kind == InputKind::wheel;
    const std::string project = requirement != nullptr ? requirement->text : opening.library.project;
    std::string help =
        project.empty() ? fmt::format("put {} on the library path", site->supplier())
                        : fmt::format("install {}, or put {} on the library path", project, site->supplier());
    if (broken)
      help = fmt::format("{} {} breaks the requirement {}", requirement->project, *unsuitable,
                         requirement->text);
    if (!will_come) absent[opening.file->package].push_back(name);
    libraries.push_back({&opening, project, will_come ? "" : help});
  }
  for (auto& [package, names] : absent) sort_unique(names);
  for (const auto& [opening, project, help] : libraries) {
    const std::string& name = opening->library.names[0];
    out.push_back({.cause = help.empty() ? opens_required_library(name, project)
                                         : opens_absent_library(name, trial.platform.name, help,
                                                                listed(absent[opening->file->package], 16)),
                   .member = opening->file->member,
                   .severity = help.empty() ? Severity::note : Severity::warning,
                   .details = {{"library", name}, {"inferred_from", opening->library.evidence}},
                   .flags = {.inferred = true}});
  }
}

}  // namespace

extern const Rule dlopen_missing{
    .id = "dlopen-missing",
    .summary = "a GPU or MPI library that is opened by name will not be found on the target",
    .severity = "warning; note if a declared requirement will supply it",
    .explanation =
        "Some binaries, JAX's among them, name no GPU library in DT_NEEDED and open them at first use. The "
        "names are inferred from stubs, strings, search paths and metadata, so the code may never ask for "
        "one, or may manage without it.",
    .impact = Impact::use,
    .check_platform = on_linux<check_openings>};

}  // namespace wheelaudit
