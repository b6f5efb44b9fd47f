#include "systems/linux/rules/context.hpp"
#include "wheelaudit/analysis/imports/requirement_evidence.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject, Text> unbounded{
    "unbounded",
    "it takes C++ symbols from {}, and the requirement '{}' has no upper bound, so a later release may break "
    "the import",
    "require the version of {} that it was built with, with == or ~="};

// Null if the wheel does not require the project, or if any of its lines bounds it.
const Requirement* unbounded_requirement(const Package& wheel, const std::string& project) {
  static const std::optional<packaging::ProjectVersion> far_future =
      packaging::ProjectVersion::parse("99999999999");
  const Requirement* open = nullptr;
  for (const Requirement& requirement : wheel.requirements) {
    if (requirement.project != project || requirement.is_extra) continue;
    if (requirement.has_url || !far_future || !far_future->satisfies(requirement.specifier)) return nullptr;
    open = &requirement;
  }
  return open;
}

// The projects that will supply an object's absent libraries. A GPU toolkit's have a C interface.
Strings absent_suppliers(const LinuxContext& context, const LinuxLoad& load,
                         const analysis::LoadedObject& object) {
  Strings projects;
  for (const analysis::MissingLibrary& library : load.missing_libraries) {
    if (&load.at(library.requester) != &object || library.stand_in != nullptr ||
        analysis::find_left_to_site(library.name) != nullptr)
      continue;
    const analysis::Providers& providers = context.reach.providers();
    const analysis::Provider& provider = providers.of(load, library);
    if (provider.requirement != nullptr) projects.push_back(provider.requirement->project);
    if (provider.evidence == analysis::Provider::Evidence::path_into_requirement)
      append(projects,
             analysis::projects_filling(provider.source, *context.tree.wheel(), providers.terms().markers));
  }
  sort_unique(projects);
  return projects;
}

// By project, the C++ symbols that the object takes from it.
std::map<std::string, Strings> borrowed_symbols(const LinuxContext& context, const LinuxLoad& load,
                                                const analysis::LoadedObject& object) {
  // Which of several absent projects has a symbol is not known, so one bound among them excuses all.
  Strings absent = absent_suppliers(context, load, object);
  if (std::ranges::any_of(absent, [&](const std::string& each) {
        return unbounded_requirement(*context.tree.wheel(), each) == nullptr;
      }))
    absent.clear();
  if (absent.empty() && context.installation.siblings().empty()) return {};
  const formats::ElfFacts& elf = *formats::elf_of(*object.file);
  std::map<std::string, Strings> symbols;
  for (const formats::Import& import : elf.imports) {
    const formats::VersionNeed* need = elf.need_of(import);
    if (import.weak || !import.name.starts_with("_Z") ||
        (need != nullptr && contains(version_families, SymbolVersion(need->version).family)))
      continue;
    const formats::SymbolRequest request(import.name);
    const auto provider = std::ranges::find_if(load.objects, [&](const analysis::LoadedObject& each) {
      return formats::exports_symbol(*each.file, request);
    });
    if (provider == load.objects.end())
      for (const std::string& project : absent) symbols[project].push_back(import.name);
    else if (provider->file->origin == File::Origin::sibling)
      symbols[normal_project_name(provider->file->package->name.project)].push_back(import.name);
  }
  return symbols;
}

void check_bounds(const LinuxContext& context, Findings& out) {
  if (!context.settings.upload || context.tree.wheel() == nullptr) return;
  for_each_loaded(context.graph, [&](const LinuxLoad& load, const analysis::LoadedObject& object) {
    for (auto& [project, symbols] : borrowed_symbols(context, load, object)) {
      const Requirement* requirement = unbounded_requirement(*context.tree.wheel(), project);
      if (requirement == nullptr) continue;
      for (std::string& symbol : symbols) symbol = demangle(symbol);
      sort_unique(symbols);
      out.push_back({.cause = unbounded(project, requirement->text),
                     .member = object.file->member,
                     .severity = Severity::warning,
                     .evidence = {some_symbols(symbols)},
                     .details = {{"requirement", requirement->text}, {"symbols", symbols}}});
    }
  });
}

}  // namespace

extern const rules::Rule requirement_loose{
    .id = "requirement-loose",
    .summary = "a binary takes C++ symbols from a requirement that has no upper bound (with --upload)",
    .severity = "warning",
    .explanation =
        "A C++ symbol's name spells out its types, so it changes whenever a signature does. pip picks the "
        "newest release that a requirement allows, and the import then fails with `undefined symbol`. A C "
        "interface is no finding.",
    .example = {"An extension calls torch's C++ functions, and the wheel requires `torch>=2`.",
                "Require the release that it was built with, as in `torch==2.6.*`."},
    .impact = Impact::promise,
    .check_platform = on_linux<check_bounds>};

}  // namespace wheelaudit::systems
