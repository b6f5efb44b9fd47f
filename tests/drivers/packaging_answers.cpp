// Answers questions on versions, requirements and tags, so that tests can put the same ones to `packaging`.
// Each line of standard input is a question's name and its arguments, with tabs between them.
#include <fmt/format.h>

#include <iostream>

#include "wheelaudit/analysis/platform/installable.hpp"
#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/systems/linux/platform/machine.hpp"

namespace wheelaudit {
namespace {

using Arguments = std::span<const std::string_view>;

std::string yes_or_no(bool holds) { return holds ? "yes" : "no"; }

std::string order_of(Arguments versions) {
  const auto left = packaging::ProjectVersion::parse(versions[0]);
  const auto right = packaging::ProjectVersion::parse(versions[1]);
  if (!left || !right) return "invalid";
  return left < right ? "<" : left == right ? "=" : ">";
}

std::string admission(std::string_view specifier, std::string_view version) {
  const auto clauses = packaging::parse_specifier(specifier);
  if (!clauses) return "invalid";
  return yes_or_no(std::ranges::all_of(
      *clauses, [&](const packaging::VersionClause& each) { return each.admits(version); }));
}

std::string parts_of(std::string_view line) {
  Requirement requirement = packaging::parse_requirement(line);
  if (!requirement.fault.empty()) return "invalid";
  Strings clauses = split_any(requirement.specifier, ",");
  sort_unique(clauses);
  sort_unique(requirement.extras);
  return fmt::format("{}|{}|{}|{}|{}", requirement.project, join(requirement.extras, ","), join(clauses, ","),
                     yes_or_no(requirement.has_url), yes_or_no(!requirement.marker.empty()));
}

// The marker, and then NAME=VALUE for each variable that is known.
std::string truth_of(Arguments arguments) {
  packaging::MarkerValues values;
  for (const std::string_view each : arguments.subspan(1))
    values.emplace(before(each, "="), each.substr(each.find('=') + 1));
  try {
    const Answer answer = packaging::evaluate_marker(arguments[0], values);
    return answer == Answer::unknown ? "unknown" : yes_or_no(answer == Answer::yes);
  } catch (const Malformed&) {
    return "invalid";
  }
}

// The wheel's tag, the Python's implementation, version and ABI, and the newest platform tag of the machine.
std::string installability(Arguments arguments) {
  const PlatformTag newest = PlatformTag::parse(arguments[4]);
  systems::Machine machine;
  machine.traits = systems::LoaderTraits::of_release(newest.libc, newest.libc_version,
                                                     *find_architecture(newest.architecture), false);
  machine.python = {.implementation = std::string(arguments[1]),
                    .version = Version::parse(arguments[2]),
                    .free_threaded = arguments[1] == "cp" && mentions(arguments[3], "t"),
                    .abi = std::string(arguments[3])};
  const WheelName wheel = packaging::parse_wheel_name(fmt::format("demo-1-{}.whl", arguments[0]));
  return yes_or_no(analysis::pip_refusal_anywhere(wheel) == analysis::PipRefusal::none &&
                   analysis::pip_refusal_on(wheel, machine) == analysis::PipRefusal::none);
}

std::string answer(std::string_view question, Arguments arguments) {
  if (question == "order") return order_of(arguments);
  if (question == "specifier") return admission(arguments[0], arguments[1]);
  if (question == "requirement") return parts_of(arguments[0]);
  return question == "marker" ? truth_of(arguments) : installability(arguments);
}

}  // namespace
}  // namespace wheelaudit

int main() {  // NOLINT(bugprone-exception-escape): a test that gets no answer fails
  for (std::string line; std::getline(std::cin, line);) {
    const std::vector<std::string_view> cells = wheelaudit::split(line, '\t');
    std::cout << wheelaudit::answer(cells[0], std::span(cells).subspan(1)) << '\n';
  }
}
