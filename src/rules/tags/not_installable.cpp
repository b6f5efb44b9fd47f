#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/installable.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/wheel/requires_python.hpp"

namespace wheelaudit {

namespace {

constexpr CauseType<Text, Text> impossible_tags{"tags", "{}", "let the build backend choose the tags", "{1}",
                                                use_another_build};
constexpr CauseType<Text, Text, Text, Text> refused_tags{"tags", "{}", "{1}", "{2}", "", "{3}"};
constexpr CauseType<Text, Text, Text, Text> python_excluded{
    "requires-python", "it requires Python {}, but {} has {}",
    "use another Python, or a release that supports this one",
    "pip says: Package '{3}' requires a different Python"};
constexpr CauseType<Text, Text> not_for_stack{
    "stack", "the stack is for {0}, and no file of {1} installs there",
    "add a wheel of {1} for {0}, or say what is meant with --python-version and --target"};
constexpr CauseType<Text, Text, Text> pin_for_other_python{"pin-python",
                                                           "{} requires Python {}, and the stack is for {}",
                                                           "use another Python, or lock again for this one"};
constexpr CauseType<Text, Text, Text> pin_for_other_machine{
    "pin-environment", "{} is only for {}, and the stack is for {}", "lock again for this machine"};
constexpr CauseType<Text, Text, Text, Text> pin_without_file{
    "pin-no-file", "no file of {} installs on {}: {}",
    "pin another release; `wheelaudit newest {3}` finds one for a target"};
constexpr CauseType<Text, Text> pins_contradict{"pins-contradict", "no file of {} meets all of {}",
                                                "remove or change one of those lines"};
constexpr CauseType<Text> pin_without_hash{
    "pin-no-hash", "hashes are required, and pip will find none for {}",
    "once one line has a --hash, pip needs one for every project; compile the file again with hashes"};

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

void check_possible_tags(const InputContext& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (wheel == nullptr || wheel->name.platforms.empty()) return;
  if (const PipRefusal refusal = pip_refusal_anywhere(wheel->name); refusal != PipRefusal::none)
    out.push_back(
        {impossible_tags(describe_impossible_tags(wheel->name, refusal), what_pip_says(wheel->name))});
}

void check_requires_python(const Package& wheel, const PythonInstallation& installed, std::string_view place,
                           Findings& out) {
  const Version& python = installed.exact_version();
  const std::string specifier = wheel.metadata ? wheel.metadata->get("Requires-Python") : "";
  if (python.empty() || admits_python(specifier, python)) return;
  out.push_back({.cause = python_excluded(specifier, place, python.text(), wheel.name.project),
                 .details = {{"requires_python", specifier}}});
}

// The rest of a stack may settle the Python and the machine where no target does.
void check_fit_in_stacks(const InputContext& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (wheel == nullptr || pip_refusal_anywhere(wheel->name) != PipRefusal::none) return;
  for (const Stack* stack : subject.stacks)
    if (!stack->projects.at(normal_project_name(wheel->name.project)).is_installable)
      out.push_back({not_for_stack(stack->destination.title(), wheel->name.project)});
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
  const std::string help =
      curable ? fmt::format("its binaries meet {}, so `wheelaudit retag` would make it installable",
                            trial.needs.lowest_tag)
              : "use a wheel that was built for this system";
  // In a stack, the target is the one cause, whatever each wheel's tags are.
  const bool is_shared = !trial.stacks.empty() && refusal == PipRefusal::other_machine;
  out.push_back({refused_tags(
      describe_refused_tags(wheel->name, refusal, trial.platform), help, what_pip_says(wheel->name),
      is_shared
          ? fmt::format("no file installs on {}, which has {}", trial.platform.name, trial.platform.summary())
          : "")});
  if (is_shared)
    out.back().evidence = {
        fmt::format("{} is tagged {}", wheel->name.project, listed(wheel->name.platforms))};
}

void check_pinned_files(const WheelGap& gap, Findings& out) {
  using enum WheelGap::Cause;
  if (gap.cause == python) out.push_back({pin_for_other_python(gap.subject, gap.reason, gap.destination)});
  if (gap.cause == environment)
    out.push_back({pin_for_other_machine(gap.subject, gap.reason, gap.destination)});
  if (gap.cause == no_file)
    out.push_back({pin_without_file(gap.subject, gap.destination, gap.reason, gap.project)});
  if (gap.cause == contradiction) out.push_back({pins_contradict(gap.project, gap.reason)});
  if (gap.cause == no_hash) out.push_back({pin_without_hash(gap.subject)});
}

// With no target, --python-version asks whether that Python takes the wheel on its own kind of machine.
void check_named_python(const InputContext& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  const PythonInstallation& python = subject.settings.python;
  if (wheel == nullptr || python.version.empty() || !subject.stacks.empty() ||
      wheel->name.platforms.empty() || pip_refusal_anywhere(wheel->name) != PipRefusal::none)
    return;
  Strings platforms = wheel->name.platforms;
  std::erase(platforms, "any");
  if (rank_tags(wheel->name, python, platforms))
    return check_requires_python(*wheel, python, "--python-version", out);
  out.push_back({refused_tags(describe_other_python(wheel->name, python, "--python-version"),
                              "use a wheel that was built for that Python", what_pip_says(wheel->name), "")});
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
        [](const InputContext& subject, Findings& out) {
          check_possible_tags(subject, out);
          check_named_python(subject, out);
          check_fit_in_stacks(subject, out);
        },
    .check_platform = check_installable,
    .check_gap = check_pinned_files};

}  // namespace wheelaudit
