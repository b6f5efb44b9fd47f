#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/installable.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/wheel/requires_python.hpp"

namespace wheelaudit {

namespace {

std::string python_part(const WheelName& wheel) {
  return fmt::format("{}-{}{}", join(wheel.pythons, "."), join(wheel.abis, "."),
                     wheel.platforms == Strings{"any"} ? "-any" : "");
}

std::string describe_impossible_tags(const WheelName& wheel, PipRefusal refusal) {
  if (refusal == PipRefusal::no_such_machine)
    return fmt::format("tagged {}, which pip accepts on no machine{}", listed(wheel.platforms),
                       wheel.platforms[0].starts_with("macosx")
                           ? "; arm64 starts at 11_0, and from there the minor release is 0"
                           : "");
  if (refusal != PipRefusal::tag_too_old)
    return fmt::format("tagged {}, which no Python accepts", python_part(wheel));
  const std::string architecture = wheel.platform_tags()[0].architecture;
  return fmt::format("tagged {}, but pip knows no manylinux before 2_{} on {}", listed(wheel.platforms),
                     oldest_manylinux(architecture), architecture);
}

std::string describe_other_python(const WheelName& wheel, const PythonInstallation& python,
                                  std::string_view place) {
  return fmt::format("tagged {}, but {} has Python {}{}{}", python_part(wheel), place, python.version.text(),
                     python.free_threaded ? "t" : "",
                     python.implementation == "cp" ? "" : fmt::format(" ({})", python.abi_tags()[0]));
}

std::string describe_refused_tags(const WheelName& wheel, PipRefusal refusal, const Platform& platform) {
  switch (refusal) {
    case PipRefusal::turned_off:
      return fmt::format("tagged {}, which the _manylinux module of the Python on {} turns off",
                         listed(wheel.platforms), platform.name);
    case PipRefusal::other_machine:
      return fmt::format("tagged {}, but {} has {}", listed(wheel.platforms), platform.name,
                         platform.summary());
    case PipRefusal::other_python:
      return describe_other_python(wheel, platform.python, platform.name);
    default:
      return describe_impossible_tags(wheel, refusal);
  }
}

std::string what_pip_says(const WheelName& name) {
  return fmt::format("pip says: {} is not a supported wheel on this platform", name.file_name());
}

void check_possible_tags(const Subject& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (wheel == nullptr || wheel->name.platforms.empty()) return;
  if (const PipRefusal refusal = pip_refusal_anywhere(wheel->name); refusal != PipRefusal::none)
    out.push_back({.message = describe_impossible_tags(wheel->name, refusal),
                   .help = "let the build backend choose the tags",
                   .consequence = what_pip_says(wheel->name),
                   .remedy = std::string(use_another_build)});
}

void check_requires_python(const Package& wheel, const PythonInstallation& installed, std::string_view place,
                           Findings& out) {
  const Version& python = installed.exact_version();
  const std::string specifier = wheel.metadata ? wheel.metadata->get("Requires-Python") : "";
  if (python.empty() || admits_python(specifier, python)) return;
  out.push_back(
      {.message = fmt::format("it requires Python {}, but {} has {}", specifier, place, python.text()),
       .help = "use another Python, or a release that supports this one",
       .consequence = fmt::format("pip says: Package '{}' requires a different Python", wheel.name.project),
       .details = {{"requires_python", specifier}}});
}

// The rest of a stack may settle the Python and the machine where no target does.
void check_fit_in_stacks(const Subject& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (wheel == nullptr || pip_refusal_anywhere(wheel->name) != PipRefusal::none) return;
  for (const Stack* stack : subject.stacks)
    if (!stack->projects.at(normal_project_name(wheel->name.project)).is_installable)
      out.push_back({.message = fmt::format("the stack is for {}, and no file of {} installs there",
                                            stack->destination.title(), wheel->name.project),
                     .help = fmt::format(
                         "add a wheel of {} for {}, or say what is meant with --python-version and --target",
                         wheel->name.project, stack->destination.title())});
}

void check_platform_accepts(const Trial& trial, Findings& out) {
  const Package* wheel = trial.tree.wheel();
  if (wheel == nullptr || wheel->name.platforms.empty() || trial.against == Trial::Against::own_tag) return;
  if (trial.platform.kind == Platform::Kind::bare_tag ||
      pip_refusal_anywhere(wheel->name) != PipRefusal::none)
    return;
  const PipRefusal refusal = pip_refusal_on(wheel->name, trial.platform);
  if (refusal == PipRefusal::none) {
    check_requires_python(*wheel, trial.platform.python, trial.platform.name, out);
    return;
  }

  WheelName retagged = wheel->name;
  retagged.platforms = {trial.needs.lowest_tag};
  const bool curable = !PlatformTag::parse(trial.needs.lowest_tag).floor().empty() &&
                       pip_refusal_on(retagged, trial.platform) == PipRefusal::none;
  out.push_back(
      {.message = describe_refused_tags(wheel->name, refusal, trial.platform),
       .help = curable ? fmt::format("its binaries meet {}, so `wheelaudit retag` would make it installable",
                                     trial.needs.lowest_tag)
                       : "use a wheel that was built for this system",
       .consequence = what_pip_says(wheel->name)});
  // In a stack, the target is the one cause, whatever each wheel's tags are.
  if (!trial.stacks.empty() && refusal == PipRefusal::other_machine) {
    out.back().headline =
        fmt::format("no file installs on {}, which has {}", trial.platform.name, trial.platform.summary());
    out.back().evidence = {
        fmt::format("{} is tagged {}", wheel->name.project, listed(wheel->name.platforms))};
  }
}

void check_pinned_files(const WheelGap& gap, Findings& out) {
  using enum WheelGap::Cause;
  const auto add = [&](std::string message, std::string help) {
    out.push_back({.message = std::move(message), .help = std::move(help)});
  };
  if (gap.cause == python)
    add(fmt::format("{} requires Python {}, and the stack is for {}", gap.subject, gap.reason,
                    gap.destination),
        "use another Python, or lock again for this one");
  if (gap.cause == environment)
    add(fmt::format("{} is only for {}, and the stack is for {}", gap.subject, gap.reason, gap.destination),
        "lock again for this machine");
  if (gap.cause == no_file)
    add(fmt::format("no file of {} installs on {}: {}", gap.subject, gap.destination, gap.reason),
        fmt::format("pin another release; `wheelaudit newest {}` finds one for a target", gap.project));
  if (gap.cause == contradiction)
    add(fmt::format("no file of {} meets all of {}", gap.project, gap.reason),
        "remove or change one of those lines");
  if (gap.cause == no_hash)
    add(fmt::format("hashes are required, and pip will find none for {}", gap.subject),
        "once one line has a --hash, pip needs one for every project; compile the file again with hashes");
}

// With no target, --python-version asks whether that Python takes the wheel on its own kind of machine.
void check_named_python(const Subject& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  const PythonInstallation& python = subject.settings.python;
  if (wheel == nullptr || python.version.empty() || !subject.stacks.empty() ||
      wheel->name.platforms.empty() || pip_refusal_anywhere(wheel->name) != PipRefusal::none)
    return;
  Strings platforms = wheel->name.platforms;
  std::erase(platforms, "any");
  if (rank_tags(wheel->name, python, platforms))
    return check_requires_python(*wheel, python, "--python-version", out);
  out.push_back({.message = describe_other_python(wheel->name, python, "--python-version"),
                 .help = "use a wheel that was built for that Python",
                 .consequence = what_pip_says(wheel->name)});
}

void check_installable(const Trial& trial, Findings& out) {
  check_platform_accepts(trial, out);
  if (out.empty() && trial.against == Trial::Against::target) check_fit_in_stacks(trial, out);
}

}  // namespace

extern const Rule not_installable{
    .id = "not-installable",
    .summary = "pip would not accept the wheel: on any machine, on the target, or under --plat",
    .severity = "error",
    .explanation =
        "pip compares the wheel's tags with the machine's architecture, libc and Python, and Requires-Python "
        "with the Python's version. A Python's `_manylinux` module can turn manylinux tags off. Some tags, "
        "such as `cp39-abi3-any`, fit no Python at all. A named target has no Python, so give "
        "--python-version to have that part judged. Pins get it too if their lines contradict one another, "
        "or lack a hash that pip needs.",
    .impact = Impact::install,
    .fails_first = true,
    .check_input =
        [](const Subject& subject, Findings& out) {
          check_possible_tags(subject, out);
          check_named_python(subject, out);
          check_fit_in_stacks(subject, out);
        },
    .check_platform = check_installable,
    .check_gap = check_pinned_files};

}  // namespace wheelaudit
