#include "wheelaudit/analysis/imports/absent_modules.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Subject, Text, Text> module_absent{
    "absent", "{} {}, which is not in the wheel{}",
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

Finding describe_absent_module(const analysis::AbsentModule& absent, const Requirement* requirement) {
  const size_t dot = absent.name.rfind('.');
  const std::string doubt = absent.may_be_made ? "; code that runs earlier may make it"
                            : requirement != nullptr
                                ? fmt::format("; the requirement {} may add it", requirement->text)
                                : "";
  const bool is_named_in_full =
      requirement != nullptr && requirement->project == normal_project_name(absent.name);
  const Severity severity = !absent.is_reached || is_named_in_full ? Severity::note
                            : doubt.empty()                        ? Severity::error
                                                                   : Severity::warning;
  const std::string python_says = absent.may_be_attribute
                                      ? fmt::format("cannot import name '{}'", absent.name.substr(dot + 1))
                                      : fmt::format("No module named '{}'", absent.name);
  Finding finding{
      .cause = module_absent(
          absent.line > 0 ? "imports" : fmt::format("the command {} runs", absent.breakage.breaks[0]),
          absent.name, doubt, severity == Severity::error ? "Python will say: " + python_says : ""),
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

void check_modules(const Tree& tree, const PlatformContext* target, Findings& out) {
  if (tree.wheel() == nullptr || !tree.listed) return;
  const packaging::MarkerValues markers =
      analysis::markers_for(tree, target != nullptr ? &target->platform : nullptr);
  python::Code code(tree, markers);
  for (const analysis::AbsentModule& absent :
       target != nullptr ? target->reach.absent_modules() : analysis::find_absent_modules(code))
    out.push_back(
        describe_absent_module(absent, requirement_that_may_add(*tree.wheel(), markers, absent.name)));
}

}  // namespace

extern const Rule module_missing{
    .id = "module-missing",
    .summary = "the wheel lacks a module of its own package that it imports",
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
          if (!input.settings.has_targets) check_modules(input.tree, nullptr, out);
        },
    .check_platform =
        [](const PlatformContext& context, Findings& out) {
          if (context.against == PlatformContext::Against::target) check_modules(context.tree, &context, out);
        }};

}  // namespace wheelaudit::rules
