#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/linux/rules/trial.hpp"

namespace wheelaudit {

namespace {

// The environment may be meant for another machine, which a target shows only in part.
void doubt(const LinuxTrial& trial, const std::string& python, std::string_view fact, Findings& out) {
  out.push_back({.severity = Severity::warning,
                 .member = "bin/python",
                 .message = fmt::format("it needs {}, which {}; {} does not tell whether it is right there",
                                        python, fact, trial.platform.name),
                 .help = "check it on that machine",
                 .details = {{"interpreter", python}, {Finding::unknown, true}}});
}

void check_lost_python(const LinuxTrial& trial, Findings& out) {
  const std::string& python = trial.tree.python_fault.lost;
  const bool is_own = is_within(python, trial.tree.root);
  const Found found = is_own ? Found() : trial.platform.open(python);
  if (found.file != nullptr) return;
  if (!is_own && found.status == Found::Status::unknown)
    return doubt(trial, python, "is not on this machine", out);
  out.push_back(
      {.member = "bin/python",
       .message = is_own ? fmt::format("the environment's {} is gone", relative_path(python, trial.tree.root))
                         : fmt::format("it needs {}, which was not found on {}", python, trial.platform.name),
       .help = "make the environment again, with a Python that is installed",
       .details = {{"interpreter", python}}});
}

void check_moved_python(const LinuxTrial& trial, Findings& out) {
  const PythonFault& fault = trial.tree.python_fault;
  // On another machine, the link leads to that machine's Python.
  if (trial.platform.name != "host" && trial.platform.python.version == fault.installed_for) {
    if (!contains(fault.links, trial.platform.python.executable))
      doubt(trial, fault.links.back(), fmt::format("is Python {} on this machine", fault.release.text()),
            out);
    return;
  }
  out.push_back(
      {.member = "bin/python",
       .message = fmt::format("it is Python {} now, but {} {} installed for Python {}", fault.release.text(),
                              listed(fault.stranded), fault.stranded.size() == 1 ? "was" : "were",
                              fault.installed_for.text()),
       .help = fmt::format("make the environment again and install its packages, or link it to a Python {}",
                           fault.installed_for.text()),
       .evidence = {"it leads to " + fault.moved},
       .consequence =
           fmt::format("Python {} does not look in that release's folder, so each import of them fails",
                       fault.release.text()),
       .details = {{"interpreter", fault.moved}, {"projects", fault.stranded}}});
}

void check_environment(const LinuxTrial& trial, Findings& out) {
  if (trial.platform.kind == Platform::Kind::bare_tag) return;
  if (!trial.tree.python_fault.lost.empty()) check_lost_python(trial, out);
  if (!trial.tree.python_fault.moved.empty()) check_moved_python(trial, out);
}

}  // namespace

extern const Rule environment_broken{
    .id = "environment-broken",
    .summary =
        "an environment's Python is absent, or is not the release that its packages were installed for",
    .severity = "error; warning if the target does not tell which Python is there",
    .explanation =
        "A venv links to a Python elsewhere, which looks for packages only in the folder of its own release. "
        "So nothing in the venv imports once that Python is removed, or upgraded from 3.11 to 3.12, say.",
    .impact = Impact::import,
    .fails_first = true,
    .check_platform = on_linux<check_environment>};

}  // namespace wheelaudit
