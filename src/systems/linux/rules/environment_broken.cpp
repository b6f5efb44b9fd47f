#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

namespace {

constexpr auto make_it_again = "make the environment again, with a Python that is installed";
constexpr CauseType<Subject> own_python_gone{"python-lost", "the environment's {} is gone", make_it_again};
constexpr CauseType<Subject, Text> python_not_found{"python-lost", "it needs {}, which was not found on {}",
                                                    make_it_again};
constexpr CauseType<Subject, Text, Text> python_in_doubt{
    "python-unknown", "it needs {}, which {}; {} does not tell whether it is right there",
    "check it on that machine"};
constexpr CauseType<Text, Text, Text, Text> python_moved{
    "python-moved", "it is Python {} now, but {} {} installed for Python {}",
    "make the environment again and install its packages, or link it to a Python {3}",
    "Python {} does not look in that release's folder, so each import of them fails"};

// The environment may be meant for another machine, which a target shows only in part.
void doubt(const LinuxContext& context, const std::string& python, std::string_view fact, Findings& out) {
  out.push_back({.cause = python_in_doubt(python, fact, context.platform.name),
                 .member = "bin/python",
                 .severity = Severity::warning,
                 .details = {{"interpreter", python}},
                 .flags = {.unknown = true}});
}

void check_lost_python(const LinuxContext& context, Findings& out) {
  const std::string& python = context.tree.python_fault.lost;
  const bool is_own = is_within(python, context.tree.root);
  const analysis::Found found = is_own ? analysis::Found() : context.platform.open(python);
  if (found.file != nullptr) return;
  if (!is_own && found.status == analysis::Found::Status::unknown)
    return doubt(context, python, "is not on this machine", out);
  out.push_back({.cause = is_own ? own_python_gone(relative_path(python, context.tree.root))
                                 : python_not_found(python, context.platform.name),
                 .member = "bin/python",
                 .details = {{"interpreter", python}},
                 .culprit = Culprit{std::string(Culprit::python)}});
}

void check_moved_python(const LinuxContext& context, Findings& out) {
  const PythonFault& fault = context.tree.python_fault;
  // On another machine, the link leads to that machine's Python.
  if (context.platform.name != "host" && context.platform.python.version == fault.installed_for) {
    if (!contains(fault.links, context.platform.python.executable))
      doubt(context, fault.links.back(), fmt::format("is Python {} on this machine", fault.release.text()),
            out);
    return;
  }
  out.push_back(
      {.cause = python_moved(fault.release.text(), listed(fault.stranded),
                             fault.stranded.size() == 1 ? "was" : "were", fault.installed_for.text()),
       .member = "bin/python",
       .evidence = {"it leads to " + fault.moved},
       .details = {{"interpreter", fault.moved}, {"projects", fault.stranded}},
       .culprit = Culprit{std::string(Culprit::python), fault.release.text()}});
}

void check_environment(const LinuxContext& context, Findings& out) {
  if (context.platform.kind == analysis::Platform::Kind::bare_tag) return;
  if (!context.tree.python_fault.lost.empty()) check_lost_python(context, out);
  if (!context.tree.python_fault.moved.empty()) check_moved_python(context, out);
}

}  // namespace

extern const rules::Rule environment_broken{
    .id = "environment-broken",
    .summary =
        "an environment's Python is absent, or is not the release that its packages were installed for",
    .severity = "error; warning if the target does not tell which Python is there",
    .explanation =
        "A venv links to a Python elsewhere, which looks for packages only in the folder of its own release. "
        "So nothing in the venv imports once that Python is removed, or upgraded from 3.11 to 3.12, say.",
    .example =
        {"The system's Python went from 3.11 to 3.12, and a venv still has its packages under `python3.11`.",
         "Make the venv again, and install its packages."},
    .impact = Impact::import,
    .fails_first = true,
    .check_platform = on_linux<check_environment>};

}  // namespace wheelaudit::systems
