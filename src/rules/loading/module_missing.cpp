#include "wheelaudit/analysis/imports/absent_modules.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject, Text> asked_module_absent{
    "asked", "{1} {0}, which nothing that is installed provides", "install the project that has it",
    "Python will say: No module named '{0}'", "install the project that has it"};
constexpr CauseType<Text, Subject, Text, Text, Text> module_absent{
    "absent", "{0} {1}, which is not {4}{2}",
    "pack the module: check the build's list of packages and extensions, and that each extension was built",
    "{3}"};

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

Finding describe_absent_module(const Tree& tree, const analysis::AbsentModule& absent,
                               const Requirement* requirement) {
  const size_t dot = absent.name.rfind('.');
  const std::string doubt = absent.may_be_made ? "; code that runs earlier may make it"
                            : requirement != nullptr
                                ? fmt::format("; the requirement {} may add it", requirement->text)
                                : "";
  const bool is_named_in_full =
      requirement != nullptr && requirement->project == normal_project_name(absent.name);
  // What a package's own finder serves has a public name, and a build leaves out extension modules.
  const bool is_likely_made = tree.is_complete() && absent.may_be_made && absent.name[dot + 1] != '_';
  const Severity severity = !absent.is_reached || is_named_in_full || is_likely_made ? Severity::note
                            : doubt.empty()                                          ? Severity::error
                                                                                     : Severity::warning;
  const std::string python_says = absent.may_be_attribute
                                      ? fmt::format("cannot import name '{}'", absent.name.substr(dot + 1))
                                      : fmt::format("No module named '{}'", absent.name);
  Finding finding{
      .cause = module_absent(
          absent.line > 0 ? "imports" : fmt::format("the command {} runs", absent.breakage.breaks[0]),
          absent.name, doubt, severity == Severity::error ? "Python will say: " + python_says : "",
          tree.is_on_disk()    ? "installed"
          : tree.is_complete() ? "in any wheel"
                               : "in the wheel"),
      .member = absent.member,
      .severity = severity,
      .details = {{"module", absent.name}}};
  if (absent.line > 0) {
    finding.evidence = {fmt::format("line {}", absent.line)};
    finding.details["line"] = std::int64_t{absent.line};
  }

  absent.breakage.apply_to(finding, {absent.name});
  return finding;
}

// What --import names, and what such a script imports itself.
void check_asked_modules(const PlatformContext& context, Findings& out) {
  const auto is_absent = [&](const std::string& name, std::string_view folder) {
    const std::string top(before(name, "."));
    return !context.tree.may_have_unread(top) && !python::is_standard_module(top) &&
           (folder.empty() ||
            std::ranges::none_of(try_list_folder(std::string(folder)),
                                 [&](const FolderEntry& entry) { return before(entry.name, ".") == top; }));
  };
  python::Code& code = context.reach.evidence().code();
  for (const analysis::Root& root : context.reach.tops().asked) {
    if (root.module != nullptr || root.script != nullptr || !is_absent(root.name, "")) continue;
    const python::Module* package = code.modules().look_up(root.name, nullptr).deepest;
    // A module may make others as it runs.
    if (context.reach.may_be_made(package != nullptr ? package->owner() : nullptr, root.name) ||
        (package != nullptr && !package->is_namespace() && !code.package_names().is_closed(*package)))
      continue;
    out.push_back({.cause = asked_module_absent(root.name, "--import names"),
                   .impact = Impact::import,
                   .details = {{"module", root.name}},
                   .breaks = {root.name},
                   .stops = {root.name}});
  }
  for (const auto& [step, breakage, may_be_made] : context.reach.absences()) {
    const File& script = *step->at.file;
    if (script.origin != File::Origin::machine || step->kind != python::Step::Kind::import_absent ||
        step->module != nullptr || breakage.stops.empty() || may_be_made ||
        !is_absent(step->name, parent_of(script.path)))
      continue;
    breakage.apply_to(
        out.emplace_back(Finding{.cause = asked_module_absent(step->name, "imports"),
                                 .member = script.member,
                                 .details = {{"module", step->name}, {"line", std::int64_t{step->at.line}}}}),
        {step->name});
  }
}

void check_modules(const InputContext& input, const PlatformContext* context, Findings& out) {
  const Tree& tree = input.tree;
  const packaging::MarkerValues markers =
      analysis::markers_for(tree, context != nullptr ? &context->platform : nullptr);
  python::Code code(tree, markers);
  for (const analysis::AbsentModule& absent :
       context != nullptr ? context->reach.absent_modules() : analysis::find_absent_modules(code)) {
    const Package* owner = absent.owner != nullptr && tree.is_complete()
                               ? &context->reach.providers().with_absent_requirements(*absent.owner)
                               : absent.owner;
    out.push_back(describe_absent_module(
        tree, absent, owner != nullptr ? requirement_that_may_add(*owner, markers, absent.name) : nullptr));
  }
}

bool is_lone_wheel(const InputContext& input) {
  return input.tree.wheel() != nullptr && input.tree.listed && !input.is_installed_with_others;
}

}  // namespace

extern const Rule module_missing{
    .id = "module-missing",
    .summary = "a package lacks one of its modules that is imported, or --import names one that is absent",
    .severity =
        "error if a top-level import or a command reaches it, else note; warning if something may supply it",
    .explanation =
        "The build left out an extension module or a subpackage. An import under a `try` that tolerates its "
        "failure does not count, nor does one for another platform. Namespace packages are left alone, since "
        "other wheels add to them. It is a warning if earlier code hooks into imports, or if a requirement "
        "is named after the package. It is a note in a function that no import calls, and under a condition "
        "that is not known. `from package import name` is left alone if the package may make that name as it "
        "runs.",
    .remedy = use_another_build,
    .label = [](const FindingReport& finding) { return "no " + finding.detail("module"); },
    .check_input =
        [](const InputContext& input, Findings& out) {
          if (is_lone_wheel(input) && !input.settings.has_targets) check_modules(input, nullptr, out);
        },
    .check_platform =
        [](const PlatformContext& context, Findings& out) {
          if (context.tree.is_complete()) check_asked_modules(context, out);
          if (context.tree.is_complete() ||
              (is_lone_wheel(context) && context.against == PlatformContext::Against::target))
            check_modules(context, &context, out);
        }};

}  // namespace wheelaudit::rules
