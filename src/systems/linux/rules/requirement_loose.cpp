#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/reach/requirement_evidence.hpp"
#include "wheelaudit/systems/linux/rules/trial.hpp"
#include "wheelaudit/wheel/project_version.hpp"

namespace wheelaudit {

namespace {

constexpr CauseType<Subject, Text> unbounded{
    "unbounded",
    "it takes C++ symbols from {}, and the requirement '{}' has no upper bound, so a later release may break "
    "the import",
    "require the version of {} that it was built with, with == or ~="};

// Null if the wheel does not require the project, or if any of its lines bounds it.
const Requirement* unbounded_requirement(const Package& wheel, const std::string& project) {
  static const std::optional<ProjectVersion> far_future = ProjectVersion::parse("99999999999");
  const Requirement* open = nullptr;
  for (const Requirement& requirement : wheel.requirements) {
    if (requirement.project != project || requirement.is_extra) continue;
    if (requirement.has_url || !far_future || !far_future->satisfies(requirement.specifier)) return nullptr;
    open = &requirement;
  }
  return open;
}

// The projects that will supply an object's absent libraries. A GPU toolkit's have a C interface.
Strings absent_suppliers(const LinuxTrial& trial, const LinuxLoad& load, const LoadedObject& object) {
  Strings projects;
  for (const MissingLibrary& library : load.missing_libraries) {
    if (&load.at(library.requester) != &object || library.stand_in != nullptr ||
        find_left_to_site(library.name) != nullptr)
      continue;
    const Supplies& supplies = trial.reach.supplies();
    const Supply& supply = supplies.of(load, library);
    if (supply.requirement != nullptr) projects.push_back(supply.requirement->project);
    if (supply.evidence == Supply::Evidence::path_into_requirement)
      append(projects, projects_filling(supply.source, *trial.tree.wheel(), supplies.terms().markers));
  }
  sort_unique(projects);
  return projects;
}

// By project, the C++ symbols that the object takes from it.
std::map<std::string, Strings> borrowed_symbols(const LinuxTrial& trial, const LinuxLoad& load,
                                                const LoadedObject& object) {
  // Which of several absent projects has a symbol is not known, so one bound among them excuses all.
  Strings absent = absent_suppliers(trial, load, object);
  if (std::ranges::any_of(absent, [&](const std::string& each) {
        return unbounded_requirement(*trial.tree.wheel(), each) == nullptr;
      }))
    absent.clear();
  if (absent.empty() && trial.surroundings.siblings().empty()) return {};
  const ElfFacts& elf = *elf_of(*object.file);
  std::map<std::string, Strings> symbols;
  for (const Import& import : elf.imports) {
    const VersionNeed* need = elf.need_of(import);
    if (import.weak || !import.name.starts_with("_Z") ||
        (need != nullptr && contains(version_families, SymbolVersion(need->version).family)))
      continue;
    const SymbolRequest request(import.name);
    const auto provider = std::ranges::find_if(
        load.objects, [&](const LoadedObject& each) { return exports_symbol(*each.file, request); });
    if (provider == load.objects.end())
      for (const std::string& project : absent) symbols[project].push_back(import.name);
    else if (provider->file->origin == File::Origin::sibling)
      symbols[normal_project_name(provider->file->package->name.project)].push_back(import.name);
  }
  return symbols;
}

void check_bounds(const LinuxTrial& trial, Findings& out) {
  if (!trial.settings.upload || trial.tree.wheel() == nullptr) return;
  for_each_loaded(trial.graph, [&](const LinuxLoad& load, const LoadedObject& object) {
    for (auto& [project, symbols] : borrowed_symbols(trial, load, object)) {
      const Requirement* requirement = unbounded_requirement(*trial.tree.wheel(), project);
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

extern const Rule requirement_loose{
    .id = "requirement-loose",
    .summary = "a binary takes C++ symbols from a requirement that has no upper bound (with --upload)",
    .severity = "warning",
    .explanation =
        "A C++ symbol's name spells out its types, so it changes whenever a signature does. pip picks the "
        "newest release that a requirement allows, and the import then fails with `undefined symbol`. A C "
        "interface is no finding.",
    .impact = Impact::promise,
    .check_platform = on_linux<check_bounds>};

}  // namespace wheelaudit
