#include "rules/imports/import_faults.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Subject, Text, Text, Text> name_absent{"absent", "{0} {1}, which {2} not have",
                                                                 "{3}", "", "{4}"};

}  // namespace

std::optional<Finding> describe_absent_name(const FaultContext& context, const analysis::ImportFault& fault) {
  const size_t dot = fault.name.rfind('.');
  const std::string module = fault.name.substr(0, dot);
  const std::string asks = !fault.entry_point.empty()             ? fault.entry_point + " names"
                           : fault.errors == python::import_error ? "imports"
                                                                  : "uses";
  const bool is_of_python = fault.provider == nullptr && python::is_standard_module(before(module, "."));
  const bool is_of_other_project = fault.provider != nullptr && fault.provider != fault.owner;
  const auto cause = [&] {
    if (is_of_python) {
      const python::Minors having = python::minors_with(module, fault.name.substr(dot + 1));
      return name_absent(asks, fault.name,
                         pythons_with(context, fault) + (std::popcount(fault.minors) > 1 ? " do" : " does"),
                         advice_on_pythons(having), remedy_by_python(having));
    }
    if (!is_of_other_project)
      return name_absent(asks, fault.name, module + " does", "correct the name, or define it",
                         use_another_build);
    const WheelName& provider = fault.provider->name;
    return name_absent(
        asks, fault.name, fmt::format("{} {} does", provider.project, provider.version),
        fmt::format("require a release of {} that has it, or use what replaces it", provider.project),
        fmt::format("install a release of {} that has it", provider.project));
  };
  Finding finding{.cause = cause(),
                  .details = {{"module", module}, {"name", fault.name.substr(dot + 1)}},
                  .python_says = python_error_of(fault),
                  .rule = name_missing.id};
  if (is_of_python) finding.culprit = context.python_as_culprit();
  if (is_of_other_project) lay_to(context, context.markers, *fault.provider, fault.owner, finding);
  return finding;
}

extern const Rule name_missing{
    .id = "name-missing",
    .summary = "code that runs on import, or a command, uses a name that its module does not have",
    .severity =
        "error; warning for a plug-in's entry point; note, or warning with --upload, on a Python that the "
        "wheel does not claim to support",
    .explanation =
        "A newer release of a requirement, or of Python, has dropped the name, or an older one does not "
        "have it yet. `from module import name` counts, and so does `module.name`, also in a default or an "
        "annotation. The object of an entry point counts too. A name is absent only if no statement of the "
        "module binds it, no `import *` brings it, and the module has no way to make names as it runs. A "
        "module's `__getattr__` is followed. An extension module may have any name. Nothing is judged under "
        "a condition that is not known.",
    .example = {"Flask 2.0.3 imports `url_quote` from werkzeug, and werkzeug 3 has dropped it.",
                "Install `werkzeug==2.3.8`, which `wheelaudit constrain` finds."},
    .label = [](const FindingReport& finding) {
      return fmt::format("no {}.{}", finding.detail("module"), finding.detail("name"));
    }};

}  // namespace wheelaudit::rules
