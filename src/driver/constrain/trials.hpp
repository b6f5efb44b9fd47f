// An installation that is read once, and then audited again and again with other releases of some projects.
#pragma once

#include "wheelaudit/driver/runner.hpp"

namespace wheelaudit::driver {

// By project: the wheel that each of the installation's target environments would take.
using Swaps = std::map<std::string, std::vector<scan::Input>>;

// An error, or a requirement that is not met.
struct Fault {
  // The same for one fault in two releases of its holder.
  std::string identity() const { return holder + " " + finding.key; }
  bool is_unmet_requirement() const { return finding.rule == "requirement-unmet"; }
  bool is_absent_requirement() const { return is_unmet_requirement() && finding.culprit.empty(); }

  std::string holder;  // the project that it is found in, in normal form
  FindingReport finding;
};

struct Trial {
  using Demands = std::set<std::pair<std::string, std::string>>;  // a distribution, and its specifier

  std::vector<Fault> faults;
  std::map<std::string, std::string> versions;  // by project
  std::map<std::string, Demands> demands;       // on each project
  std::map<std::string, Strings> required;      // by each project
};

class Trials {
 public:
  virtual ~Trials() = default;

  virtual std::vector<install::TargetEnvironment> environments() const = 0;
  // Each wheel is read the first time that it is tried. Throws Failure if one cannot be had.
  // The projects that are left out count as there, and are not followed.
  virtual Trial run(const Swaps& swaps, const std::set<std::string>& left_out) = 0;
  // The command that puts the pins into an environment. Empty for a stack.
  virtual std::string command_for(const std::map<std::string, std::string>& /*pins*/) const { return ""; }
};

// The plan has either one environment, or stacks. Both arguments must outlive the result. Throws Failure.
std::unique_ptr<Trials> make_trials(const Setup& setup, Plan& plan);

}  // namespace wheelaudit::driver
