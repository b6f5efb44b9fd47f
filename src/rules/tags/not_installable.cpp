#include "wheelaudit/analysis/platform/installable.hpp"
#include "wheelaudit/packaging/requires_python.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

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

std::string describe_impossible_tags(const WheelName& wheel, analysis::PipRefusal refusal) {
  if (refusal == analysis::PipRefusal::no_such_machine)
    return fmt::format("tagged {}, which pip accepts on no machine{}", listed(wheel.platforms),
                       wheel.platforms[0].starts_with("macosx")
                           ? "; arm64 starts at 11_0, and from there the minor release is 0"
                           : "");
  if (refusal != analysis::PipRefusal::tag_too_old)
    return fmt::format("tagged {}, which no Python accepts", python_part(wheel));
  const std::string architecture = wheel.platform_tags()[0].architecture;
  return fmt::format("tagged {}, but pip knows no manylinux before 2_{} on {}", listed(wheel.platforms),
                     oldest_manylinux(architecture), architecture);
}

std::string describe_other_python(const WheelName& wheel, const python::PythonInstallation& python,
                                  std::string_view place) {
  return fmt::format("tagged {}, but {} has Python {}{}{}", python_part(wheel), place, python.version.text(),
                     python.free_threaded ? "t" : "",
                     python.implementation == "cp" ? "" : fmt::format(" ({})", python.abi_tags()[0]));
}

std::string describe_refused_tags(const WheelName& wheel, analysis::PipRefusal refusal,
                                  const analysis::Platform& platform) {
  switch (refusal) {
    case analysis::PipRefusal::turned_off:
      return fmt::format("tagged {}, which the _manylinux module of the Python on {} turns off",
                         listed(wheel.platforms), platform.name);
    case analysis::PipRefusal::other_machine:
      return fmt::format("tagged {}, but {} has {}", listed(wheel.platforms), platform.name,
                         platform.summary());
    case analysis::PipRefusal::other_python:
      return describe_other_python(wheel, platform.python, platform.name);
    default:
      return describe_impossible_tags(wheel, refusal);
  }
}

std::string what_pip_says(const WheelName& name) {
  return fmt::format("pip says: {} is not a supported wheel on this platform", name.file_name());
}

void check_possible_tags(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (wheel == nullptr || wheel->name.platforms.empty()) return;
  if (const analysis::PipRefusal refusal = analysis::pip_refusal_anywhere(wheel->name);
      refusal != analysis::PipRefusal::none)
    out.push_back({{"impossible-tags",
                    {},
                    describe_impossible_tags(wheel->name, refusal),
                    "let the build backend choose the tags",
                    what_pip_says(wheel->name),
                    std::string(use_another_build)}});
}

void check_requires_python(const Package& wheel, const python::PythonInstallation& installed,
                           std::string_view place, Findings& out) {
  const Version& python = installed.exact_version();
  const std::string specifier = wheel.metadata ? wheel.metadata->get("Requires-Python") : "";
  if (python.empty() || packaging::admits_python(specifier, python)) return;
  out.push_back({.cause = python_excluded(specifier, place, python.text(), wheel.name.project),
                 .details = {{"requires_python", specifier}}});
}

// The rest of a stack may settle the Python and the machine where no target does.
void check_fit_in_stacks(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (wheel == nullptr || analysis::pip_refusal_anywhere(wheel->name) != analysis::PipRefusal::none) return;
  for (const install::Stack* stack : input.stacks)
    if (!stack->projects.at(normal_project_name(wheel->name.project)).is_installable)
      out.push_back({not_for_stack(stack->environment.title(), wheel->name.project)});
}

void check_platform_accepts(const PlatformContext& context, Findings& out) {
  const Package* wheel = context.tree.wheel();
  if (wheel == nullptr || wheel->name.platforms.empty() ||
      context.against == PlatformContext::Against::own_tag)
    return;
  if (context.platform.kind == analysis::Platform::Kind::bare_tag ||
      analysis::pip_refusal_anywhere(wheel->name) != analysis::PipRefusal::none)
    return;
  const analysis::PipRefusal refusal = analysis::pip_refusal_on(wheel->name, context.platform);
  if (refusal == analysis::PipRefusal::none) {
    check_requires_python(*wheel, context.platform.python, context.platform.name, out);
    return;
  }

  WheelName retagged = wheel->name;
  retagged.platforms = {context.needs.lowest_tag};
  const bool curable = !PlatformTag::parse(context.needs.lowest_tag).floor().empty() &&
                       analysis::pip_refusal_on(retagged, context.platform) == analysis::PipRefusal::none;
  const std::string help =
      curable ? fmt::format("its binaries meet {}, so `wheelaudit retag` would make it installable",
                            context.needs.lowest_tag)
              : "use a wheel that was built for this system";

  const std::string_view cause = refusal == analysis::PipRefusal::other_python     ? "other-python"
                                 : refusal == analysis::PipRefusal::no_such_python ? "impossible-tags"
                                                                                   : "other-machine";
  Finding& finding = out.emplace_back(Cause{cause,
                                            {},
                                            describe_refused_tags(wheel->name, refusal, context.platform),
                                            help,
                                            what_pip_says(wheel->name)});
  // In a stack, the target is the one cause, whatever each wheel's tags are.
  if (context.stacks.empty() || refusal != analysis::PipRefusal::other_machine) return;
  finding.cause.headline =
      fmt::format("no file installs on {}, which has {}", context.platform.name, context.platform.summary());
  finding.evidence = {fmt::format("{} is tagged {}", wheel->name.project, listed(wheel->name.platforms))};
}

void check_pinned_files(const install::MissingWheel& missing, Findings& out) {
  using enum install::MissingWheel::Cause;
  if (missing.cause == python)
    out.push_back({pin_for_other_python(missing.subject, missing.reason, missing.environment)});
  if (missing.cause == other_machine)
    out.push_back({pin_for_other_machine(missing.subject, missing.reason, missing.environment)});
  if (missing.cause == no_file)
    out.push_back({pin_without_file(missing.subject, missing.environment, missing.reason, missing.project)});
  if (missing.cause == contradiction) out.push_back({pins_contradict(missing.project, missing.reason)});
  if (missing.cause == no_hash) out.push_back({pin_without_hash(missing.subject)});
}

// With no target, --python-version asks whether that Python takes the wheel on its own kind of machine.
void check_named_python(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  const python::PythonInstallation& python = input.settings.python;
  if (wheel == nullptr || python.version.empty() || !input.stacks.empty() || wheel->name.platforms.empty() ||
      analysis::pip_refusal_anywhere(wheel->name) != analysis::PipRefusal::none)
    return;
  Strings platforms = wheel->name.platforms;
  std::erase(platforms, "any");
  if (analysis::rank_tags(wheel->name, python, platforms))
    return check_requires_python(*wheel, python, "--python-version", out);
  out.push_back({{"other-python",
                  {},
                  describe_other_python(wheel->name, python, "--python-version"),
                  "use a wheel that was built for that Python",
                  what_pip_says(wheel->name)}});
}

void check_installable(const PlatformContext& context, Findings& out) {
  check_platform_accepts(context, out);
  if (out.empty() && context.against == PlatformContext::Against::target) check_fit_in_stacks(context, out);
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
    .example = {"A wheel is tagged `manylinux_2_34`, and the target is RHEL 8, which has glibc 2.28.",
                "Use a release with an older tag, which `wheelaudit newest` finds."},
    .impact = Impact::install,
    .fails_first = true,
    .check_input =
        [](const InputContext& input, Findings& out) {
          check_possible_tags(input, out);
          check_named_python(input, out);
          check_fit_in_stacks(input, out);
        },
    .check_wheel = check_installable,
    .check_missing_wheel = check_pinned_files};

}  // namespace wheelaudit::rules
