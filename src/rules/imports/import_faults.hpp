// Five rules share one search, whose faults each of them puts into words. The check of `module-missing` runs
// it.
#pragma once

#include "wheelaudit/analysis/imports/faults.hpp"
#include "wheelaudit/rules/culprit.hpp"
#include "wheelaudit/rules/shared.hpp"

namespace wheelaudit::rules {

struct FaultContext : InputContext {
  // Those of a distribution's requirements that may apply here.
  std::vector<const Requirement*> requirements_of(const Package* package) const;
  // Whether the fault stops something that the user came for. If not, it may be meant.
  bool stops_what_is_wanted(const analysis::ImportFault& fault) const;
  // The Python that lacks something is the culprit only where it is known. A lone wheel has promised it.
  std::optional<Culprit> python_as_culprit() const;
  // "in the wheel", "installed" and so on.
  std::string_view place() const;

  const PlatformContext* platform;  // null for a lone wheel without a target
  packaging::MarkerValues markers;
  python::Minors tried = 0;  // of a lone wheel
  // These are worked out when they are first needed.
  mutable std::optional<std::set<std::string>> wanted;
  mutable std::optional<bool> has_unexplained;  // a requirement that is named for nothing that is imported
};

// Without a platform, the input is a lone wheel.
void check_imports(const InputContext& input, const PlatformContext* context, Findings& out);
// Each gives the cause, and the severity where the fault is reached on every Python. Empty if it is no fault.
std::optional<Finding> describe_absent_submodule(const FaultContext& context,
                                                 const analysis::ImportFault& fault);
std::optional<Finding> describe_absent_standard_module(const FaultContext& context,
                                                       const analysis::ImportFault& fault);
std::optional<Finding> describe_module_of_requirement(const FaultContext& context,
                                                      const analysis::ImportFault& fault,
                                                      const Package& required);
std::optional<Finding> describe_absent_project(const FaultContext& context,
                                               const analysis::ImportFault& fault);
std::optional<Finding> describe_absent_name(const FaultContext& context, const analysis::ImportFault& fault);
std::optional<Finding> describe_syntax(const FaultContext& context, const analysis::ImportFault& fault);
std::optional<Finding> describe_raise(const FaultContext& context, const analysis::ImportFault& fault);

// "Python 3.12", or "Python 3.8 to 3.10" for a lone wheel.
std::string pythons_with(const FaultContext& context, const analysis::ImportFault& fault);
// When the standard library gained or lost something, as advice to whoever builds.
std::string advice_on_pythons(python::Minors having);
// The same for whoever installs.
std::string remedy_by_python(python::Minors having);
// What Python says of an absent module or name.
Quote python_error_of(const analysis::ImportFault& fault);

// The top-level imports that the user came for: what --import names, or else the main package of each project
// that no other requires.
std::set<std::string> find_wanted_imports(const PlatformContext& context,
                                          const packaging::MarkerValues& markers);

}  // namespace wheelaudit::rules
