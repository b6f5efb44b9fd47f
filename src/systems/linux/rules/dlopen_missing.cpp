
#include "systems/linux/rules/misfit.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject, Text> opens_required_library{
    "opened", "it may open {} as it runs, which is left to the requirement {}"};
constexpr CauseType<Subject, Text, Text, Text> opens_absent_library{
    .name = "opened",
    .message = "it may open {} as it runs, which will not be found on {}",
    .help = "{2}",
    .headline = "it may open {3} as it runs, which will not be found on {1}"};

struct AbsentLibrary {
  const analysis::DlopenCandidate* opening;
  std::string project;  // that supplies it
  std::string help;     // empty if pip will install that
};

// On a machine with no GPU, code for one is never called, whatever else its project would open.
std::set<const Package*> find_idle_gpu_packages(const LinuxContext& context) {
  std::set<const Package*> idle;
  const bool may_have_gpu = context.platform.kind != analysis::Platform::Kind::machine ||
                            !context.platform.gpus.empty() || !context.platform.gpu_driver.empty() ||
                            !context.settings.gpus.empty() || !context.settings.gpu_driver.empty();
  if (may_have_gpu) return idle;
  for (const analysis::DlopenCandidate& opening : context.openings) {
    const analysis::SiteLibrary* site = analysis::find_site_library(opening.library.names[0]);
    if (site == nullptr || site->kind == analysis::SiteLibrary::Kind::mpi) continue;
    if (site->kind == analysis::SiteLibrary::Kind::driver && opening.found) return {};
    idle.insert(opening.file->package);
  }
  return idle;
}

void check_openings(const LinuxContext& context, Findings& out) {
  if (!is_meant_for(context)) return;
  std::vector<AbsentLibrary> libraries;
  std::map<const Package*, Strings> absent;
  for (const analysis::DlopenCandidate& opening : context.openings) {
    const std::string& name = opening.library.names[0];
    const analysis::SiteLibrary* site = analysis::find_site_library(name);
    if (opening.found || site == nullptr || glob_match_any(context.settings.exclude, name)) continue;
    // A distribution says nothing of drivers, and pip brings in what a wheel requires.
    if (site->kind == analysis::SiteLibrary::Kind::driver &&
        context.platform.kind != analysis::Platform::Kind::machine)
      continue;
    const Requirement* requirement = analysis::requirement_for(name, opening.file->package);
    const std::string* unsuitable =
        requirement != nullptr ? context.installation.unsuitable_version(requirement->project) : nullptr;
    const bool broken = unsuitable != nullptr;
    const bool will_come =
        requirement != nullptr && !requirement->is_extra && !broken && context.tree.kind == InputKind::wheel;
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
  const std::set<const Package*> idle = find_idle_gpu_packages(context);
  for (const auto& [opening, project, help] : libraries) {
    const std::string& name = opening->library.names[0];
    out.push_back({.cause = help.empty() ? opens_required_library(name, project)
                                         : opens_absent_library(name, context.platform.name, help,
                                                                listed(absent[opening->file->package], 16)),
                   .member = opening->file->member,
                   .severity = help.empty() || idle.contains(opening->file->package) ? Severity::note
                                                                                     : Severity::warning,
                   .details = {{"library", name}, {"inferred_from", opening->library.evidence}},
                   .flags = {.inferred = true},
                   .culprit = Culprit()});
  }
}

}  // namespace

extern const rules::Rule dlopen_missing{
    .id = "dlopen-missing",
    .summary = "a GPU or MPI library that is opened by name will not be found on the target",
    .severity = "warning; note if a requirement will supply it, or for GPU code on a machine with no GPU",
    .explanation =
        "Some binaries, JAX's among them, name no GPU library in DT_NEEDED and open them at first use. The "
        "names are inferred from stubs, strings, search paths and metadata, so the code may never ask for "
        "one, or may manage without it.",
    .example = {"A plug-in opens `libcudnn.so.9` at its first use, and the GPU node has no cuDNN.",
                "Install `nvidia-cudnn-cu12`, or load the site's cuDNN module."},
    .impact = Impact::use,
    .check_platform = on_linux<check_openings>};

}  // namespace wheelaudit::systems
