#include "rules/imports/import_faults.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/import_names.hpp"
namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject, Text> asked_module_absent{
    "asked", "{1} {0}, which nothing that is installed provides",
    "correct the name, or install the project that has it", "Python will say: No module named '{0}'",
    "correct the name, or install the project that has it"};
constexpr CauseType<Text, Subject, Text, Text> module_absent{
    "absent", "{0} {1}, which is not {3}{2}",
    "pack the module: check the build's list of packages and extensions, and that each extension was built"};
constexpr CauseType<Subject, Text, Text> module_of_other_project{
    "absent", "imports {}, which {} {} does not have",
    "require a release of {1} that has it, or use what replaces it", "",
    "install a release of {1} that has it"};
constexpr CauseType<Subject, Text, Text> module_of_old_finder{
    "old-finder",
    "imports {}, which comes from an import hook with `find_module`, and Python 3.12 no longer calls that",
    "give the hook a `find_spec`, or bundle a newer {1}", "", "{2}"};
constexpr CauseType<Subject, Text, Text, Text> standard_module_absent{"standard", "imports {}, which {}",
                                                                      "{2}", "", "{3}"};
constexpr CauseType<Text, Subject> import_name_absent{
    "import-name", "its {} is {}, which is not in the wheel", "correct that field, or pack the module"};

// Some projects spread one package over several wheels, as PyQt5-sip adds PyQt5.sip.
const Requirement* requirement_that_may_add(const Package& wheel, const packaging::MarkerValues& markers,
                                            const std::string& module) {
  const std::string word = analysis::first_word_of(module);
  const auto found = std::ranges::find_if(wheel.requirements, [&](const Requirement& requirement) {
    return !requirement.is_extra && packaging::may_apply(requirement, markers) &&
           requirement.project != normal_project_name(wheel.name.project) &&
           (requirement.project == normal_project_name(module) ||
            (!word.empty() && analysis::first_word_of(requirement.project) == word));
  });
  return found == wheel.requirements.end() ? nullptr : &*found;
}

// As legacy-cgi does, or setuptools for distutils.
bool may_bring_back(const Requirement& requirement, std::string_view module) {
  return packaging::likeness(module, requirement.project) == packaging::Likeness::same ||
         requirement.project.ends_with(lower(module)) ||
         contains(split_any(requirement.project, "-"), lower(module));
}

// What --import names, and what such a script imports itself.
void check_asked_modules(const PlatformContext& context, Findings& out) {
  python::Code& code = context.reach.evidence().code();
  const auto is_standard = [&](const std::string& name) {
    const std::string_view top = before(name, ".");
    return python::is_standard_module(top) &&
           (code.standard_modules().absent_part(name).empty() || context.reach.is_served_at_start_up(top));
  };
  const auto is_absent = [&](const std::string& name, std::string_view folder) {
    const std::string top(before(name, "."));
    return !context.tree.may_have_unread(top) && !is_standard(name) &&
           (folder.empty() ||
            std::ranges::none_of(try_list_folder(std::string(folder)),
                                 [&](const FolderEntry& entry) { return before(entry.name, ".") == top; }));
  };
  for (const analysis::Root& root : context.reach.tops().asked) {
    if (root.module != nullptr || root.script != nullptr || !is_absent(root.name, "")) continue;
    const python::Module* package = code.modules().look_up(root.name, nullptr).deepest;
    // A module may make others as it runs.
    if (context.reach.may_be_made(package != nullptr ? package->owner() : nullptr, root.name) ||
        (package != nullptr && !package->is_namespace() && !code.namespaces().is_closed(*package)))
      continue;
    out.push_back({.cause = asked_module_absent(root.name, "--import names"),
                   .impact = Impact::import,
                   .details = {{"module", root.name}},
                   .breaks = {root.name},
                   .stops = {root.name},
                   .culprit = Culprit()});
  }
  for (const auto& [step, breakage, may_be_made, may_be_hidden, alternatives] : context.reach.absences()) {
    const File& script = *step->at.file;
    if (script.origin != File::Origin::machine || !step->lacks(python::Step::Lack::project) ||
        breakage.stops.empty() || may_be_made || !is_absent(step->name, parent_of(script.path)))
      continue;
    breakage.apply_to(
        out.emplace_back(Finding{.cause = asked_module_absent(step->name, "imports"),
                                 .member = script.member,
                                 .details = {{"module", step->name}, {"line", std::int64_t{step->at.line}}}}),
        {step->name});
  }
}

// PEP 794. A name may be followed by `; private`.
void check_import_names(const InputContext& input, Findings& out) {
  const Package& wheel = *input.tree.wheel();
  python::Code code(input.tree, {});
  for (const std::string_view field : {"Import-Name", "Import-Namespace"}) {
    for (const std::string& value : wheel.metadata ? wheel.metadata->all(field) : Strings()) {
      const std::string name(trim(before(value, ";")));
      const auto [module, absent] = code.modules().look_up(name, nullptr);
      const bool may_be_there =
          module != nullptr &&
          (absent.empty() || (!module->is_namespace() && !code.namespaces().is_closed(*module)));
      if (!name.empty() && !may_be_there && code.start_up_files().empty())
        out.push_back({.cause = import_name_absent(field, name),
                       .member = join_path(wheel.dist_info, "METADATA"),
                       .severity = Severity::warning,
                       .impact = Impact::promise,
                       .details = {{"module", name}}});
    }
  }
}

bool is_lone_wheel(const InputContext& input) {
  return input.tree.wheel() != nullptr && input.tree.listed && !input.is_installed_with_others;
}

}  // namespace

std::optional<Finding> describe_module_of_requirement(const FaultContext& context,
                                                      const analysis::ImportFault& fault,
                                                      const Package& required) {
  const std::string known = packaging::requirement_for_module(fault.name);
  const WheelName& name = required.name;
  Finding finding{.cause = module_of_other_project(fault.name, name.project, name.version),
                  .details = {{"module", fault.name}},
                  .python_says = python_error_of(fault)};
  lay_to(context, context.markers, required, fault.owner, finding);
  if (mentions(known, "<")) finding.details["install"] = known;
  return finding;
}

std::optional<Finding> describe_absent_submodule(const FaultContext& context,
                                                 const analysis::ImportFault& fault) {
  const Package* owner = fault.owner != nullptr && context.tree.is_complete()
                             ? &context.platform->reach.providers().with_absent_requirements(*fault.owner)
                             : fault.owner;
  const Requirement* requirement =
      owner != nullptr ? requirement_that_may_add(*owner, context.markers, fault.name) : nullptr;
  const size_t dot = fault.name.rfind('.');
  const std::string doubt = fault.may_be_made ? "; an import hook may supply it"
                            : requirement != nullptr
                                ? fmt::format("; the requirement {} may add it", requirement->text)
                                : "";
  const bool is_of_other_project = fault.provider != nullptr && fault.provider != fault.owner;
  if (doubt.empty() && is_of_other_project && fault.entry_point.empty() && !fault.is_for_old_finder)
    return describe_module_of_requirement(context, fault, *fault.provider);
  const bool is_named_in_full =
      requirement != nullptr && requirement->project == normal_project_name(fault.name);
  // What a finder serves has a public name, and a build leaves out extension modules.
  const bool is_likely_made = context.tree.is_complete() && fault.may_be_made && fault.name[dot + 1] != '_';
  const std::string asks =
      fault.entry_point.empty()
          ? "imports"
          : fault.entry_point + (fault.breakage.reach == Reach::plugin ? " names" : " runs");
  Finding finding{.cause = module_absent(asks, fault.name, doubt, context.place()),
                  .severity = is_named_in_full || is_likely_made ? Severity::note
                              : doubt.empty()                    ? Severity::error
                                                                 : Severity::warning,
                  .details = {{"module", fault.name}},
                  .python_says = python_error_of(fault)};
  if (!fault.is_for_old_finder) return finding;
  finding.cause = module_of_old_finder(fault.name, fault.name.substr(0, dot),
                                       is_of_other_project
                                           ? "install a newer release of " + fault.provider->name.project
                                           : "use Python 3.11 or older, or a newer release of the project");
  finding.culprit = context.python_as_culprit();
  if (is_of_other_project) lay_to(context, context.markers, *fault.provider, fault.owner, finding);
  return finding;
}

std::optional<Finding> describe_absent_standard_module(const FaultContext& context,
                                                       const analysis::ImportFault& fault) {
  const std::string_view top = before(fault.name, ".");
  const auto brings_it = [&](const Requirement* each) { return may_bring_back(*each, top); };
  if (context.tree.is_complete() ? context.tree.may_have_unread(top)
                                 : std::ranges::any_of(context.requirements_of(fault.owner), brings_it))
    return std::nullopt;
  const python::Minors having = python::minors_with(fault.name);
  const python::Minors here =
      fault.minors != 0 ? fault.minors : python::StandardModules(context.markers).python();
  const std::string_view needs = python::need_of_standard_module(fault.name);
  const std::string known = packaging::requirement_for_module(top);
  const bool is_of_other_system =
      (needs == "windows" || needs == "unix") && (here == 0 || (having & here) != 0);
  const auto cause = [&] {
    if (is_of_other_system)
      return standard_module_absent(
          fault.name, needs == "windows" ? "only Windows has" : "Windows does not have",
          "import it only on that system, or tag the wheel for it", "use the project on another system");
    if ((having & here) != 0)
      return standard_module_absent(
          fault.name, fmt::format("this {} was installed without", pythons_with(context, fault)),
          advice_on_pythons(having),
          fmt::format("install the system's package for {0}, or use a Python that was built with {0}",
                      needs.empty() ? top : needs));
    return standard_module_absent(
        fault.name,
        pythons_with(context, fault) + (std::popcount(here) > 1 ? " do not have" : " does not have"),
        advice_on_pythons(having), remedy_by_python(having));
  };
  Finding finding{
      .cause = cause(), .details = {{"module", fault.name}}, .python_says = python_error_of(fault)};
  if (!is_of_other_system) finding.culprit = context.python_as_culprit();
  if (!known.empty() && (having & here) == 0) finding.details["install"] = known;
  // Python names the extension module that the one which is imported needs.
  if ((having & here) != 0 && needs != fault.name && !mentions("windows unix", needs))
    finding.python_says = {};
  return finding;
}

extern const Rule module_missing{
    .id = "module-missing",
    .summary = "a module that is imported is not in its package, in a requirement or in the standard library",
    .severity =
        "error if a top-level import or a command reaches it, else note; warning if something may supply it",
    .explanation =
        "The build left out an extension module or a subpackage, or a newer release of a requirement or of "
        "Python has dropped the module. A module that is named by --import, an entry point or Import-Name "
        "must be there too. An "
        "import under a `try` that tolerates its failure does not count, nor does one for another platform. "
        "Nothing is reported in a namespace package, since other wheels add to it, nor for a module that its "
        "package's own import hook supplies. It is a warning if other code hooks into imports, or if a "
        "requirement "
        "is named after the package. It is a note in a function that no import calls, and under a condition "
        "that is not known. `from package import name` is not reported if the package may define that name "
        "as it runs. A wheel that is checked alone must import on each Python that its tags, Requires-Python "
        "and classifiers name.",
    .example = {"`demo/__init__.py` imports `demo.utils`, and the build left that package out.",
                "If you build it, add `demo.utils` to the packages that the backend ships. If you install "
                "it, use another release."},
    .remedy = use_another_build,
    .label = [](const FindingReport& finding) { return "no " + finding.detail("module"); },
    .check_input =
        [](const InputContext& input, Findings& out) {
          if (input.tree.wheel() != nullptr && input.tree.listed) check_import_names(input, out);
          if (is_lone_wheel(input) && (!input.settings.has_targets || input.settings.upload))
            check_imports(input, nullptr, out);
        },
    .check_platform =
        [](const PlatformContext& context, Findings& out) {
          if (context.tree.is_complete()) check_asked_modules(context, out);
          if (context.tree.is_complete() ||
              (is_lone_wheel(context) && context.against == PlatformContext::Against::target))
            check_imports(context, &context, out);
        }};

}  // namespace wheelaudit::rules
