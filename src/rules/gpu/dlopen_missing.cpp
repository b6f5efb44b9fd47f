#include <map>

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/rules/helpers.hpp"

namespace wheelaudit {

namespace {

void check_openings(const Judgement& judgement, Findings& out) {
  if (!is_meant_for(judgement)) return;
  std::map<const Package*, std::vector<size_t>> warnings;
  for (const Opening& opening : judgement.openings) {
    const std::string& name = opening.library.names[0];
    const SiteLibrary* site = find_site_library(name);
    if (opening.found || site == nullptr || glob_match_any(judgement.settings.exclude, name)) continue;
    // A distribution says nothing of drivers, and pip brings in what a wheel requires.
    if (site->kind == SiteLibrary::Kind::driver && judgement.platform.kind != Platform::Kind::machine)
      continue;
    const Requirement* requirement = requirement_for(name, opening.file->package);
    const auto unsuitable = requirement != nullptr ? judgement.unsuitable_versions.find(requirement->project)
                                                   : judgement.unsuitable_versions.end();
    const bool broken = unsuitable != judgement.unsuitable_versions.end();
    const bool will_come = requirement != nullptr && !requirement->is_extra && !broken &&
                           judgement.tree.kind == InputKind::wheel;
    const std::string project = requirement != nullptr ? requirement->text : opening.library.project;
    std::string help =
        project.empty() ? fmt::format("put {} on the library path", site->supplier())
                        : fmt::format("install {}, or put {} on the library path", project, site->supplier());
    if (broken)
      help = fmt::format("{} {} breaks the requirement {}", requirement->project, unsuitable->second,
                         requirement->text);
    if (!will_come) warnings[opening.file->package].push_back(out.size());
    out.push_back(
        {.severity = will_come ? Severity::note : Severity::warning,
         .member = opening.file->member,
         .message = will_come ? fmt::format("it may open {} (inferred), which is left to the requirement {}",
                                            name, project)
                              : fmt::format("it may open {} (inferred), which will not be found on {}", name,
                                            judgement.platform.name),
         .help = will_come ? "" : help,
         .details = {{"library", name}, {"inferred", true}, {"inferred_from", opening.library.evidence}}});
  }
  for (const auto& [package, indices] : warnings) {
    const std::string headline = fmt::format("it may open {} (inferred), which will not be found on {}",
                                             listed(libraries_of(out, indices), 16), judgement.platform.name);
    for (const size_t index : indices) out[index].headline = headline;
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
    .check_platform = check_openings};

}  // namespace wheelaudit
