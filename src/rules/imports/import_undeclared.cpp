#include "rules/imports/import_faults.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/import_names.hpp"
#include "wheelaudit/python/import_lines.hpp"

namespace wheelaudit::rules {

namespace {

using packaging::Likeness;

constexpr CauseType<Subject, Text, Text, Text> undeclared_and_absent{
    "absent", "imports {0}, which it {3} and which is not {1}",
    "add the project that has it to the requirements", "", "{2}"};
constexpr CauseType<Subject, Text> undeclared{
    "undeclared", "imports {}, which {}",
    "add the project that has it to the requirements, or import it under a `try`"};

constexpr CauseType<Subject> from_checkout{
    "undeclared", "imports {}, which is a folder of the source tree and is not installed",
    "import the module by its installed name, without `{}.`"};

bool is_folder_of_checkout(std::string_view module) { return module == "src" || module == "lib"; }

bool is_like(std::string_view module, const Requirement& requirement) {
  return packaging::likeness(module, requirement.project) != Likeness::none;
}

// Whether a requirement is named for nothing that the wheel imports, so that any module may be its own.
bool has_unexplained_requirement(const FaultContext& context) {
  std::set<std::string> imported;
  for (const File& file : context.tree.files)
    for (const python::ImportLine& line : python::split_import_lines(file.import_lines))
      if (const std::string_view top = before(line.module, ".");
          !top.empty() && !python::is_standard_module(top))
        imported.emplace(top);
  return std::ranges::any_of(
      context.requirements_of(context.tree.wheel()), [&](const Requirement* requirement) {
        return std::ranges::none_of(imported,
                                    [&](const std::string& module) { return is_like(module, *requirement); });
      });
}

std::optional<Finding> describe_in_lone_wheel(const FaultContext& context,
                                              const analysis::ImportFault& fault) {
  const std::string top(before(fault.name, "."));
  if (context.tree.folders.contains(join_path(context.tree.site_packages, top)))
    return std::nullopt;  // a namespace
  const auto may_provide = [&](const Requirement* each) {
    return is_like(top, *each) || is_like(fault.name, *each);
  };
  if (std::ranges::any_of(context.requirements_of(fault.owner), may_provide)) return std::nullopt;
  const bool is_for_extra = std::ranges::any_of(fault.owner->requirements,
                                                [&](const Requirement& each) { return may_provide(&each); });
  // A command or a second package may be there only for those who ask for the extra.
  const auto is_main = [&](const std::string& name) {
    return packaging::likeness(name, normal_project_name(fault.owner->name.project)) == Likeness::same;
  };
  if (is_for_extra && std::ranges::none_of(fault.breakage.stops, is_main)) return std::nullopt;
  if (!is_for_extra && packaging::requirement_for_module(top).empty()) {
    if (!context.has_unexplained) context.has_unexplained = has_unexplained_requirement(context);
    if (*context.has_unexplained) return std::nullopt;
  }
  return Finding{.cause = is_folder_of_checkout(top) ? from_checkout(top)
                          : is_for_extra ? undeclared(top, "it requires only for an extra or another system")
                                         : undeclared(top, "none of its own requirements provides"),
                 .severity = context.settings.upload ? Severity::warning : Severity::note,
                 .details = {{"module", top}},
                 .rule = import_undeclared.id};
}

}  // namespace

std::optional<Finding> describe_absent_project(const FaultContext& context,
                                               const analysis::ImportFault& fault) {
  const Tree& tree = context.tree;
  if (!tree.is_complete()) return describe_in_lone_wheel(context, fault);
  // What a script of --import asks for is told with the names of that option.
  if (tree.may_have_unread(before(fault.name, ".")) ||
      contains(context.installation.asked().scripts, fault.member, &File::member))
    return std::nullopt;
  Strings absent;
  for (const Requirement* requirement : context.requirements_of(fault.owner)) {
    const Package* required = context.installation.distribution(requirement->project);
    if (required != nullptr && packaging::likeness(fault.name, requirement->project) == Likeness::same)
      return describe_module_of_requirement(context, fault, *required);
    if (required != nullptr || tree.other_projects.contains(requirement->project)) continue;
    if (is_like(fault.name, *requirement)) return std::nullopt;  // `requirement-unmet` tells of it
    absent.push_back(requirement->project);
  }
  const std::string known = packaging::requirement_for_module(fault.name);
  const bool may_be_required = known.empty() && !absent.empty() && !fault.breakage.stops.empty();
  const std::string remedy =
      may_be_required
          ? fmt::format("install the project that has it, which may be one of these absent requirements: {}",
                        listed(absent))
          : fmt::format("install the project that has it, which is most often named {}",
                        before(fault.name, "."));
  const auto is_for_extra = [&](const Requirement& each) {
    return each.is_extra && is_like(fault.name, each);
  };
  const bool has_extra =
      fault.owner != nullptr && std::ranges::any_of(fault.owner->requirements, is_for_extra);
  // An absent requirement that fails an import by itself is to be installed first, and may bring this along.
  const auto is_told = [&](const analysis::Requests::Absent& other) {
    return other.step->lacks(python::Step::Lack::project) && other.step->at.file->package == fault.owner &&
           !other.breakage.stops.empty() && !other.may_be_made &&
           std::ranges::any_of(absent, [&](const std::string& project) {
             return packaging::likeness(other.step->name, project) != Likeness::none;
           });
  };
  const bool may_come_along =
      !absent.empty() && std::ranges::any_of(context.platform->reach.absences(), is_told);
  const bool is_fault = !may_come_along && (may_be_required || context.stops_what_is_wanted(fault));
  Finding finding{
      .cause = undeclared_and_absent(fault.name, context.place(), remedy,
                                     has_extra ? "requires only for an extra" : "does not require"),
      .severity = is_fault ? Severity::error : Severity::note,
      .details = {{"module", fault.name}},
      .python_says = python_error_of(fault),
      .fails_by_design = !is_fault,
      .culprit = Culprit(),
      .rule = import_undeclared.id};
  if (!known.empty()) finding.details["install"] = known;
  return finding;
}

extern const Rule import_undeclared{
    .id = "import-undeclared",
    .summary = "an import with no guard names a project that nothing requires",
    .severity =
        "error if it stops an import that you need in an installation; warning with --upload; else note",
    .explanation =
        "The project counted on something that used to come with another, such as pkg_resources or six. In "
        "a stack or an environment, it is reported only if the module is absent. Some modules are meant to "
        "need an extra, so it is an error only if it stops an import that you need. Those are the ones that "
        "--import names. Without that option, they are the main packages of the projects that nothing else "
        "requires. A wheel that is checked alone cannot show what its requirements "
        "provide. So nothing is reported if a requirement could be the module's project: one with a similar "
        "name, or one that the wheel never imports by its own name.",
    .example =
        {"A project imports `pkg_resources`, and does not require setuptools.",
         "If you build it, use `importlib.metadata` in its place. If you install it, add `setuptools<82`."},
    .label = [](const FindingReport& finding) { return "no " + finding.detail("module"); }};

}  // namespace wheelaudit::rules
